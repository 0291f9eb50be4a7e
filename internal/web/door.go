package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
)

// An entry is the way in. It outlasts a restart, so that an open tab comes back.
// It is kept in the home, which no confined agent can read.
type entry struct {
	Address string `json:"address"`
	Token   string `json:"token"`
}

// A door is this process's hold on the home's one entry.
type door struct {
	entry
	home control.Home
	// listener is nil if another process serves the entry.
	listener net.Listener
	serving  *flock.Flock
}

func (d *door) path(name string) string { return d.home.Path("ui", name) }

func openDoor(ctx context.Context, options Options) (*door, error) {
	wanted, err := loopback(options.Listen)
	if err != nil {
		return nil, err
	}
	dir, err := home.Create()
	d := &door{home: control.Home(dir)}
	if err != nil {
		return nil, err
	} else if err := os.MkdirAll(d.path(""), 0o700); err != nil {
		return nil, err
	}
	starting := flock.New(d.path("starting.lock"))
	if _, err := starting.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer starting.Close()
	_ = durable.ReadJSON(d.path("entry.json"), &d.entry) // without one, a new one is made
	d.serving = flock.New(d.path("serving.lock"))
	switch alone, err := d.serving.TryLock(); {
	case err != nil:
		return nil, err
	case alone:
		return d, d.listen(wanted, options.NewToken)
	case options.NewToken || d.Token == "" || wanted != "" && wanted != d.Address:
		return nil, fmt.Errorf("`fleet ui` is running already, on %s: stop that first", d.Address)
	}
	return d, nil
}

// listen keeps the token only at the address that it was made for: a browser
// stores it there, where any later program on that port could serve a script that reads it.
func (d *door) listen(wanted string, newToken bool) (err error) {
	const anyPort = "127.0.0.1:0"
	last, _ := loopback(d.Address)
	if d.listener, err = net.Listen("tcp", cmp.Or(wanted, last, anyPort)); err != nil && wanted == "" {
		d.listener, err = net.Listen("tcp", anyPort)
	}
	if err != nil {
		return fmt.Errorf("%w: give another port with --listen", err)
	}
	if address := d.listener.Addr().String(); newToken || address != d.Address || d.Token == "" {
		d.entry = entry{address, rand.Text()}
	}
	return durable.WriteJSON(d.path("entry.json"), d.entry)
}

func (d *door) close() {
	if d.listener != nil {
		_ = d.listener.Close()
	}
	_ = d.serving.Close()
}

// loopback spells out a port, or a host and a port, and refuses any other host than this.
func loopback(typed string) (string, error) {
	if typed == "" {
		return "", nil
	} else if !strings.Contains(typed, ":") {
		typed = ":" + typed
	}
	host, port, err := net.SplitHostPort(typed)
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	address, parseErr := netip.ParseAddrPort(net.JoinHostPort(host, port))
	if errors.Join(err, parseErr) != nil || !address.Addr().IsLoopback() {
		return "", fmt.Errorf("cannot listen on %.60q: give a port, or a loopback address such as 127.0.0.1:7777; from another machine, use `ssh -L`", typed)
	}
	return address.String(), nil
}
