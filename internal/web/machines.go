package web

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/tasks"
)

type machinesData struct {
	Running  bool
	Machines []machineCard
}

// A machineCard has no Host if the machine takes no work.
type machineCard struct {
	control.Machine
	Host *tasks.Host
}

func machinesPage(v *visit) (d machinesData, err error) {
	machines, err := ops.KnownMachines()
	pending := v.server.backlogs.read(v.fleets)
	hosts, _ := v.Hosts() // a fleet that has only mail has none
	for _, machine := range machines {
		if counted, known := pending[machine.Device]; known {
			machine.Pending = &counted
		}
		card := machineCard{Machine: machine}
		if i := slices.IndexFunc(hosts, func(h tasks.Host) bool { return h.Device == machine.Device }); i >= 0 {
			card.Host = &hosts[i]
		}
		if machine.Online && machine.Pending != nil && machine.Pending.Files > 0 { // no file changes as that falls
			v.Every = time.Second
		}
		d.Running, d.Machines = d.Running || machine.Self && machine.Online, append(d.Machines, card)
	}
	return d, err
}

// backlogs is what each machine has yet to sync. The node takes a while to count
// that in a large fleet, so a page shows the last count, and is drawn again if the next differs.
type backlogs struct {
	mu              sync.Mutex
	byDevice        map[string]control.Pending
	counting, again bool
}

func (b *backlogs) read(f *fleets) map[string]control.Pending {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.again = true; !b.counting {
		b.counting = true
		go b.count(f)
	}
	return b.byDevice
}

func (b *backlogs) count(f *fleets) {
	const pause = 500 * time.Millisecond
	for ; b.wanted(); time.Sleep(pause) {
		machines, _ := new(ops.Session).Machines(f.life) // with no count, the page says so
		counted := map[string]control.Pending{}
		for _, machine := range machines {
			if machine.Pending != nil {
				counted[machine.Device] = *machine.Pending
			}
		}
		b.mu.Lock()
		same := maps.Equal(b.byDevice, counted)
		b.byDevice = counted
		b.mu.Unlock()
		if !same {
			f.tell(feed.Change{"": feed.Node})
		}
	}
}

func (b *backlogs) wanted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.counting, b.again = b.again, false
	return b.counting
}

func (a *act) startNode() error {
	_, err := a.Up(a.ctx, control.Options{})
	a.say("The node is up")
	return err
}

func (a *act) initFleet() error {
	a.Topic = a.word("topic") // which cannot be a path
	made, err := a.Init("")
	a.Go = "/" + made.Topic + "/chat"
	return err
}
