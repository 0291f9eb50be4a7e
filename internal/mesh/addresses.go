package mesh

import (
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
)

// addresses lists where peers can dial this machine.
func (n network) addresses() []string {
	host, port, err := net.SplitHostPort(n.listen)
	if err != nil {
		return nil
	}
	if !net.ParseIP(host).IsUnspecified() {
		return []string{n.listen}
	}
	var addresses []string
	for _, ip := range interfaceIPs() {
		addresses = append(addresses, net.JoinHostPort(ip.String(), port))
	}
	if len(addresses) == 0 {
		return []string{net.JoinHostPort("127.0.0.1", port)}
	}
	return addresses[:min(len(addresses), mostAddresses)]
}

// interfaceIPs lists this machine's LAN and VPN addresses, IPv4 first.
func interfaceIPs() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, link := range interfaces {
		isBridge := slices.ContainsFunc([]string{"docker", "br-", "virbr"}, func(prefix string) bool {
			return strings.HasPrefix(link.Name, prefix)
		})
		if link.Flags&net.FlagUp == 0 || link.Flags&net.FlagLoopback != 0 || isBridge {
			continue
		}
		addresses, _ := link.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	slices.SortFunc(ips, netip.Addr.Compare)
	return ips
}

// dialable checks addresses that a user gave, as HOST:PORT or as Syncthing spells them.
func dialable(given []string) (addresses []string, err error) {
	for _, address := range given {
		address = strings.TrimPrefix(strings.TrimSpace(address), "tcp://")
		if err := home.CheckHostPort(address); err != nil {
			return nil, err
		}
		if host, port, _ := net.SplitHostPort(address); host == "" || net.ParseIP(host).IsUnspecified() || port == "0" {
			return nil, fmt.Errorf("%s cannot be dialled: give the machine's own address and port", address)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) > mostAddresses {
		return nil, fmt.Errorf("give at most %d addresses", mostAddresses)
	}
	return addresses, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
