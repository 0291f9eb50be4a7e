package web

import (
	"fmt"
	"html"
	"io"
	"net/url"
	"os/exec"
	"runtime"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// announce prints the address. The token is its fragment, which a browser sends to no one.
func (d *door) announce(first *ops.Session, options Options, stdout, stderr io.Writer) (err error) {
	address := url.URL{Scheme: "http", Host: d.Address, Path: "/", Fragment: d.Token}
	if fleet, err := first.Fleet(); err == nil {
		address.Path += fleet.Topic() + "/needs"
	}
	if options.JSON {
		err = view.JSON(stdout, struct {
			URL string `json:"url"`
		}{address.String()})
	} else {
		_, err = fmt.Fprintln(stdout, address.String())
	}
	if options.Open {
		if err := d.launchBrowser(address.String()); err != nil {
			view.Printf(stderr, "fleet: no browser was launched (%s): open that address in one\n", view.Line(err.Error()))
		}
	}
	return err
}

// launchBrowser gives it a private file that leads to the address, since anyone
// on the machine can read a program's arguments.
func (d *door) launchBrowser(address string) error {
	page := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>fleet</title><a href="%[1]s">Open fleet</a>`, html.EscapeString(address))
	file := d.path("open.html")
	if err := durable.Update(file, []byte(page), 0o600); err != nil {
		return err
	}
	launch := exec.Command("xdg-open", file)
	switch runtime.GOOS {
	case "darwin":
		launch = exec.Command("open", file)
	case "windows":
		launch = exec.Command("rundll32", "url.dll,FileProtocolHandler", file)
	}
	if err := launch.Start(); err != nil {
		return err
	}
	go func() { _ = launch.Wait() }() // it may last as long as the browser
	return nil
}
