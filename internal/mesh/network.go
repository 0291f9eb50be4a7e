package mesh

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
)

const (
	defaultPort   = 22700 // not Syncthing's own, which would be shared with one that the user runs
	mostAddresses = 8
)

// A network is how the node can be reached.
type network struct {
	listen             string // HOST:PORT, or empty while no port is to be had
	discover, internet bool
	port               int // the last one that the engine was given
}

// chooseNetwork stays on loopback, with no discovery, until there is someone
// off this machine to talk to.
func (m *Mesh) chooseNetwork() error {
	host, portText, _ := net.SplitHostPort(m.settings.Get(home.SyncListen))
	outward := !isLoopback(host) && m.expectsOutsiders()
	if !outward && !isLoopback(host) {
		host = "127.0.0.1"
	}
	held := m.network.port
	m.network = network{discover: outward, internet: outward && m.settings.On(home.SyncInternet), port: held}

	port, _ := strconv.Atoi(portText)
	choices := []int{port}
	switch {
	case portText == "":
		choices = []int{cmp.Or(m.memory.Port, defaultPort), 0}
	case port == 0:
		choices = []int{m.memory.Port, 0}
	}
	var err error
	for _, choice := range choices {
		if choice == 0 || choice != held {
			if choice, err = tryListen(host, choice); err != nil {
				continue
			}
		}
		if port == 0 {
			m.memory.Port = choice
		}
		m.network.listen, m.network.port = net.JoinHostPort(cmp.Or(host, "0.0.0.0"), strconv.Itoa(choice)), choice
		return nil
	}
	return err
}

// tryListen finds out whether a port is free. Syncthing would not: it shares a
// port with any other Syncthing, and each then gets some of the connections.
func tryListen(host string, port int) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	if err != nil {
		return 0, err
	}
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port()), listener.Close()
}

func (m *Mesh) expectsOutsiders() bool {
	outside := func(addresses []string) bool {
		return len(addresses) == 0 || slices.ContainsFunc(addresses, func(address string) bool {
			host, _, _ := net.SplitHostPort(address)
			return !isLoopback(host)
		})
	}
	for _, peer := range m.roster.Peers() {
		if outside(peer.Addresses) {
			return true
		}
	}
	for _, v := range m.visitors {
		if outside(v.addresses) {
			return true
		}
	}
	return m.memory.Invitations.Open(time.Now())
}

// checkListen explains why the node cannot listen on an address, without
// opening an outside one.
func (m *Mesh) checkListen(address string) error {
	if err := home.CheckHostPort(address); err != nil {
		return err
	}
	host, portText, _ := net.SplitHostPort(address)
	if ip := net.ParseIP(host); host != "" && !isLoopback(host) {
		own, _ := net.InterfaceAddrs()
		if !ip.IsUnspecified() && !slices.ContainsFunc(own, func(a net.Addr) bool { return strings.HasPrefix(a.String(), ip.String()+"/") }) {
			return fmt.Errorf("cannot listen on %s: give an IP address of this machine, or 0.0.0.0 for all of them", address)
		}
	}
	if !isLoopback(host) {
		host = "127.0.0.1"
	}
	if port, _ := strconv.Atoi(portText); port == 0 || port != m.network.port {
		if _, err := tryListen(host, port); err != nil {
			return fmt.Errorf("cannot listen on %s: choose another port, or 0 for any free one: %w", address, err)
		}
	}
	return nil
}
