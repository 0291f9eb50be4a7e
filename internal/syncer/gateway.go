package syncer

import (
	"errors"
	"net"
	"slices"

	"github.com/syncthing/syncthing/lib/model"
	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

var errUnknownDevice = errors.New("unknown device")

// A gateway stands between the connections and the model: everything that a
// peer sends passes through it.
type gateway struct {
	model.Model
	session *session
}

// OnHello turns an unknown device away, and unlike the model stores nothing
// about it.
func (g gateway) OnHello(device protocol.DeviceID, address net.Addr, hello protocol.Hello) error {
	if _, known := g.session.config.Device(device); !known {
		g.session.Host.Knock(device.String(), hello.DeviceName)
	}
	if _, known := g.session.config.Device(device); !known {
		return errUnknownDevice
	}
	return g.Model.OnHello(device, address, hello)
}

func (g gateway) AddConnection(conn protocol.Connection, hello protocol.Hello) {
	g.session.check(workaround.NoDelay(conn))
	link := workaround.NewLink(conn, g)
	g.session.links.Store(conn.ConnectionID(), link)
	g.Model.AddConnection(link, hello)
	workaround.CloseSpares(slices.DeleteFunc(g.session.allLinks(), func(other *workaround.Link) bool {
		return other.DeviceID() != link.DeviceID()
	}))
	g.session.check(workaround.StartSoon(g.Model))
}

func (g gateway) Closed(conn protocol.Connection, err error) {
	stored, _ := g.session.links.LoadAndDelete(conn.ConnectionID())
	if link, ok := stored.(*workaround.Link); ok && link.Statistics().InBytesTotal == 0 {
		earlier, _ := g.session.refusals.LoadOrStore(conn.DeviceID(), 0)
		g.session.refusals.Store(conn.DeviceID(), earlier.(int)+1)
		g.session.Host.Changed("")
	} else {
		g.session.refusals.Delete(conn.DeviceID())
	}
	g.Model.Closed(conn, err)
	g.session.check(workaround.StartSoon(g.Model))
}

func (g gateway) ClusterConfig(conn protocol.Connection, list *protocol.ClusterConfig) error {
	link, ok := g.session.links.Load(conn.ConnectionID())
	if !ok {
		return protocol.ErrClosed
	}
	for _, folder := range list.Folders {
		for i, device := range folder.Devices {
			if device.ID == g.Self() && !g.session.index.believes(folder.ID, conn.DeviceID().String(), device.MaxSequence) {
				folder.Devices[i].IndexID = 0 // as if it had nothing
			}
		}
	}
	return g.Model.ClusterConfig(link.(*workaround.Link), list)
}

func (g gateway) Request(conn protocol.Connection, request *protocol.Request) (protocol.RequestResponse, error) {
	if request.Folder == askFolder {
		return answer(g.session.Host.Answer(conn.DeviceID().String(), request.Hash)), nil
	}
	return g.Model.Request(conn, request)
}

// Self implements workaround.Folders.
func (g gateway) Self() protocol.DeviceID { return g.session.config.MyID() }

// Offered implements workaround.Folders.
func (g gateway) Offered(device protocol.DeviceID) []string {
	var offered []string
	for _, folder := range g.session.config.FolderList() {
		if !folder.Paused && folder.SharedWith(device) {
			offered = append(offered, folder.ID)
		}
	}
	slices.Sort(offered)
	return offered
}

// Lane implements workaround.Folders.
func (g gateway) Lane(folder string) *workaround.Lane {
	if f := g.session.folder(folder); f != nil {
		return f.lane
	}
	return workaround.NewLane()
}

func (s *session) allLinks() []*workaround.Link {
	var links []*workaround.Link
	for _, stored := range s.links.Range {
		link, _ := stored.(*workaround.Link)
		links = append(links, link)
	}
	return links
}
