package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
	"github.com/fleetfs/fleet/protocol"
)

const longestName = 255

func (m *Mesh) setOptions(options control.Options) (err error) {
	if options.Listen != "" {
		if err := m.checkListen(options.Listen); err != nil {
			return err
		}
		err = home.Set(home.SyncListen, options.Listen)
	}
	if options.Internet != nil && err == nil {
		err = home.Set(home.SyncInternet, strconv.FormatBool(*options.Internet))
	}
	return err
}

func (m *Mesh) configure(ctx context.Context, options control.Options, _ func(string)) (control.Status, error) {
	if err := await(ctx, func() bool { return !errors.Is(m.engine.Err(), syncer.ErrStopped) }); err != nil {
		return control.Status{}, err
	}
	defer m.lock()()
	if err := m.setOptions(options); err != nil {
		return control.Status{}, err
	}
	m.reconcile()
	return m.writeStatus(), nil
}

func (m *Mesh) addStock(_ context.Context, request control.StockRequest, _ func(string)) (control.Added, error) {
	device, err := syncer.ParseDevice(request.Device)
	addresses, badAddress := dialable(request.Addresses)
	if err = cmp.Or(err, badAddress, protocol.CheckText("name", request.Name, longestName)); err != nil {
		return control.Added{}, err
	}
	defer m.lock()()
	if err := m.checkShareable(request.Fleet); err != nil {
		return control.Added{}, err
	}
	stock := roster.Machine{Device: device, Kind: roster.Stock, Shares: []roster.Share{{Host: m.roster.Self.Device, Fleet: request.Fleet}}}
	if known := m.roster.Device(device); known != nil {
		stock.Description = known.Description
	}
	stock.Name = cmp.Or(request.Name, stock.Name, roster.Short(device))
	if len(addresses) > 0 {
		stock.Addresses = addresses
	}
	err = m.amend(func(r *roster.Roster) error { return r.Admit(stock) })
	m.writeStatus()
	return control.Added{
		Name: stock.Name, Device: device, Fleet: request.Fleet, FolderID: folderPrefix + request.Fleet,
		HostDevice: m.roster.Self.Device, HostAddresses: m.roster.Self.Addresses,
	}, err
}

func (m *Mesh) checkShareable(topic string) error {
	m.reconcile()
	if other := m.survey.foreign[topic]; other != "" {
		return fmt.Errorf("another Syncthing syncs %s: share the fleet from there", other)
	}
	if !slices.Contains(m.survey.synced, topic) {
		return fmt.Errorf("the node does not sync a fleet %.80q in %s: `fleet doctor` says why", topic, m.root)
	}
	return nil
}

func (m *Mesh) remove(_ context.Context, name string, _ func(string)) (control.Machine, error) {
	defer m.lock()()
	var removed roster.Machine
	err := m.amend(func(r *roster.Roster) (err error) {
		removed, err = r.Remove(name)
		delete(m.visitors, removed.Device)
		m.memory.Invitations = slices.DeleteFunc(m.memory.Invitations, func(i pairing.Invitation) bool {
			return err == nil && i.UsedBy == removed.Device
		})
		return cmp.Or(err, m.memory.save(m.home))
	})
	m.writeStatus()
	return control.Machine{Name: removed.Name, Device: removed.Device, Kind: removed.Kind}, err
}

func (m *Mesh) setEverywhere(_ context.Context, change control.Setting, _ func(string)) (control.Nothing, error) {
	defer m.lock()()
	return control.Nothing{}, m.amend(func(r *roster.Roster) error {
		r.Set(change.Key, change.Value)
		return nil
	})
}

// await waits for something that the engine is about to do.
func await(ctx context.Context, holds func() bool) error {
	for pause := time.Millisecond; !holds(); pause = min(2*pause, 20*time.Millisecond) {
		if !pace.Sleep(ctx, pause) {
			return context.Cause(ctx)
		}
	}
	return nil
}
