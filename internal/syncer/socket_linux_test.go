package syncer

import (
	"syscall"
	"testing"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

func TestNagleIsOffAtBothEnds(t *testing.T) {
	t.Parallel()
	a, b := connected(t)
	for _, link := range []*workaround.Link{a.link(b), b.link(a)} {
		socket, err := workaround.Socket(link.Connection)
		a.must(err)
		raw, err := socket.SyscallConn()
		a.must(err)
		a.must(raw.Control(func(fd uintptr) {
			if on, err := syscall.GetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_NODELAY); on == 0 {
				t.Errorf("TCP_NODELAY is off on the %s: %v", link.Type(), err)
			}
		}))
	}
}
