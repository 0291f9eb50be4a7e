package stage

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// A Link carries the connections that one machine makes to one address.
type Link struct {
	cuts  atomic.Int32
	delay atomic.Int64
	open  sync.Map // of net.Conn
}

// Connect lets the machine reach an address on another, or for nil, on none.
func (m *Machine) Connect(other *Machine, address string) (*Link, error) {
	var listener net.Listener
	if err := m.inside(func() (err error) { listener, err = net.Listen("tcp", address); return err }); err != nil {
		return nil, err
	}
	l := &Link{}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			var far net.Conn
			dial := func() (err error) { far, err = net.Dial("tcp", address); return err }
			if other != nil {
				err = other.inside(dial)
			} else {
				err = dial()
			}
			if err != nil {
				_ = near.Close()
				continue
			}
			go l.join(near, far)
		}
	}()
	return l, nil
}

// Cut lets nothing pass, and tells neither end, until each cut is mended.
func (l *Link) Cut() (mend func()) {
	l.cuts.Add(1)
	return func() { l.cuts.Add(-1) }
}

// Delay holds back everything that passes, until it is mended.
func (l *Link) Delay(by time.Duration) (mend func()) {
	l.delay.Add(int64(by))
	return func() { l.delay.Add(-int64(by)) }
}

// Reset ends the open connections, and loses what is on its way.
func (l *Link) Reset() {
	for conn := range l.open.Range {
		_ = conn.(net.Conn).Close()
	}
}

func (l *Link) join(near, far net.Conn) {
	var both sync.WaitGroup
	for _, way := range [][2]net.Conn{{near, far}, {far, near}} {
		l.open.Store(way[0], true)
		defer l.open.Delete(way[0])
		defer way[0].Close()
		both.Go(func() { l.carry(way[0], way[1]) })
	}
	both.Wait()
}

// A parcel with no data is the end of its stream.
type parcel struct {
	data []byte
	due  time.Time
}

func (l *Link) carry(from, to net.Conn) {
	parcels := make(chan parcel, 1024)
	go func() {
		defer close(parcels)
		buffer := make([]byte, 32<<10)
		for size := 1; size > 0; {
			size, _ = from.Read(buffer)
			parcels <- parcel{bytes.Clone(buffer[:size]), time.Now().Add(time.Duration(l.delay.Load()))}
		}
	}()
	for p := range parcels {
		for time.Sleep(time.Until(p.due)); l.cuts.Load() > 0; {
			time.Sleep(20 * time.Millisecond)
		}
		if len(p.data) == 0 {
			_ = to.(*net.TCPConn).CloseWrite()
		} else if _, err := to.Write(p.data); err != nil {
			_ = from.Close()
		}
	}
}
