package web

import (
	"context"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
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
	ctx, cancel := context.WithTimeout(v.ctx, 2*time.Second) // then the node's last word will do
	defer cancel()
	v.Notify = nil // the page itself says that the node is down
	machines, err := v.Machines(ctx)
	hosts, _ := v.Hosts() // a fleet that has only mail has none
	for _, machine := range machines {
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
