package syncer

import (
	"context"
	"sync"

	"github.com/syncthing/syncthing/lib/discover"
	"github.com/syncthing/syncthing/lib/events"
	"github.com/syncthing/syncthing/lib/protocol"
)

// discovery is Syncthing's, plus its own local port while a peer is a stock
// Syncthing.
type discovery struct {
	discover.Manager
	session *session
	logger  events.Logger

	mutex     sync.Mutex
	stock     discover.FinderService
	stopStock context.CancelFunc
}

func (d *discovery) ExternalAddresses() []string { return d.session.connections.ExternalAddresses() }
func (d *discovery) AllAddresses() []string      { return d.session.connections.AllAddresses() }

func (d *discovery) Lookup(ctx context.Context, device protocol.DeviceID) ([]string, error) {
	addresses, err := d.Manager.Lookup(ctx, device)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.stock != nil {
		more, _ := d.stock.Lookup(ctx, device)
		addresses = append(addresses, more...)
	}
	return addresses, err
}

func (d *discovery) findStock(wanted bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch {
	case !wanted && d.stock != nil:
		d.stopStock()
		d.stock = nil
	case wanted && d.stock == nil:
		finder, err := discover.NewLocal(d.session.Identity.id(), stockDiscoveryPort, d, d.logger)
		d.session.check(err)
		if err != nil {
			return
		}
		ctx, stop := context.WithCancel(d.session.ctx)
		d.stock, d.stopStock = finder, stop
		go func() { _ = finder.Serve(ctx) }()
	}
}
