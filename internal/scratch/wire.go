package scratch

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Wire is a loopback link to a node that is as slow as asked, and can be broken.
type Wire struct {
	listener       net.Listener
	target         string
	bytesPerSecond atomic.Int64
	open           sync.Map // of net.Conn
}

// NewWire leads to a HOST:PORT. A rate of 0 is no limit.
func NewWire(target string, bytesPerSecond int) (*Wire, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	w := &Wire{listener: listener, target: target}
	w.SetRate(bytesPerSecond)
	go w.serve()
	return w, nil
}

// Address returns the HOST:PORT of the wire's near end.
func (w *Wire) Address() string { return w.listener.Addr().String() }

// SetRate changes the wire's speed.
func (w *Wire) SetRate(bytesPerSecond int) { w.bytesPerSecond.Store(int64(bytesPerSecond)) }

// Connect joins two machines that both have a fleet through a Wire alone. Each
// takes the other for a stock Syncthing, and so learns no other way to it.
func Connect(a, b *Machine, topic string, bytesPerSecond int) (*Wire, error) {
	statusA, statusB := a.Home.ReadStatus(), b.Home.ReadStatus()
	w, err := NewWire(statusA.Listen, bytesPerSecond)
	if err != nil {
		return nil, err
	}
	if _, err = a.Run("machines", "add", statusB.Machines[0].Device, "--fleet", topic, "--name", b.Name); err == nil {
		_, err = b.Run("machines", "add", statusA.Machines[0].Device, "--fleet", topic, "--name", a.Name, "--address", w.Address())
	}
	return w, err
}

// Break ends the connections that use the wire now.
func (w *Wire) Break() {
	for open := range w.open.Range {
		_ = open.(net.Conn).Close()
	}
}

// Close removes the wire.
func (w *Wire) Close() {
	_ = w.listener.Close()
	w.Break()
}

func (w *Wire) serve() {
	for {
		near, err := w.listener.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", w.target)
		if err != nil {
			_ = near.Close()
			continue
		}
		go w.carry(near, far)
		go w.carry(far, near)
	}
}

func (w *Wire) carry(from, to net.Conn) {
	w.open.Store(from, true)
	defer w.open.Delete(from)
	defer to.Close()
	buffer := make([]byte, 32<<10)
	var free time.Time // when the link has sent all that it was given
	for {
		size, err := from.Read(buffer)
		if rate := w.bytesPerSecond.Load(); rate > 0 {
			// Some slack, or each oversleep would lower the rate.
			if idle := time.Now().Add(-2 * time.Millisecond); free.Before(idle) {
				free = idle
			}
			free = free.Add(time.Duration(size) * time.Second / time.Duration(rate))
			time.Sleep(time.Until(free))
		}
		if _, failed := to.Write(buffer[:size]); failed != nil || err != nil {
			return
		}
	}
}
