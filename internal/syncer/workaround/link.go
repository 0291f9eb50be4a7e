package workaround

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// Folders is what a Link needs to know of this machine's folders.
type Folders interface {
	Self() protocol.DeviceID
	DBSnapshot(folder string) (*db.Snapshot, error)
	// Offered lists the running folders that are shared with a device, sorted.
	Offered(device protocol.DeviceID) []string
	Lane(folder string) *Lane
}

// A Link is a connection as the model sees it. Give the model the same Link
// wherever it would get the connection.
type Link struct {
	protocol.Connection
	folders Folders
	started atomic.Bool
	rushed  atomic.Int64

	mutex     sync.Mutex
	feeds     map[string][]*feed
	offered   []string      // the folders in the last list sent
	reoffered chan struct{} // closed when offered changes
	offering  sync.Mutex    // keeps lists in order on their way out
}

// NewLink wraps a connection, and watches it until it closes.
func NewLink(conn protocol.Connection, folders Folders) *Link {
	link := &Link{Connection: conn, folders: folders, feeds: map[string][]*feed{}, reoffered: make(chan struct{})}
	go link.probe()
	return link
}

// ClusterConfig sends the list of shared folders, unless it is out of date. The
// model sends each list from a new goroutine, so an old one could come last.
func (l *Link) ClusterConfig(list *protocol.ClusterConfig, passwords map[string]string) {
	l.offering.Lock()
	defer l.offering.Unlock()
	var running []string
	for i, folder := range list.Folders {
		if !folder.Paused {
			running = append(running, folder.ID)
		}
		// A guest has no business with the names and addresses of our other machines.
		list.Folders[i].Devices = slices.DeleteFunc(folder.Devices, func(d protocol.Device) bool {
			return d.ID != l.DeviceID() && d.ID != l.folders.Self()
		})
	}
	slices.Sort(running)
	if !list.Secondary && !slices.Equal(running, l.folders.Offered(l.DeviceID())) {
		return
	}
	l.Connection.ClusterConfig(list, passwords)

	l.mutex.Lock()
	defer l.mutex.Unlock()
	close(l.reoffered)
	l.offered, l.reoffered = running, make(chan struct{})
}

// awaitOffer holds a folder's index back until the peer has been told of the
// folder. It would hang up on one that came first.
func (l *Link) awaitOffer(ctx context.Context, folder string) error {
	for {
		l.mutex.Lock()
		offered, reoffered := slices.Contains(l.offered, folder), l.reoffered
		l.mutex.Unlock()
		if offered {
			return nil
		}
		select {
		case <-reoffered:
		case <-ctx.Done():
			return ctx.Err()
		case <-l.Closed():
			return protocol.ErrClosed
		}
	}
}

// Request fetches a block, giving way to small files if it is of a large one.
func (l *Link) Request(ctx context.Context, request *protocol.Request) ([]byte, error) {
	if request.Offset >= SmallFile {
		leave, err := l.folders.Lane(request.Folder).enter(ctx, request.Name)
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	return l.Connection.Request(ctx, request)
}
