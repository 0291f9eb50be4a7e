package web

import (
	"context"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ops"
)

type machinesData struct {
	Running  bool
	Machines []ops.MachineAtWork
}

func machinesPage(v *visit) (d machinesData, err error) {
	const patience = 2 * time.Second // after which the node's last word will do
	ctx, cancel := context.WithTimeout(v.ctx, patience)
	defer cancel()
	v.Notify = nil // the page says in its own way that the node is down
	d.Machines, err = v.MachinesAtWork(ctx)
	for _, machine := range d.Machines {
		if machine.Online && machine.Pending != nil && machine.Pending.Files > 0 { // no file changes as that falls
			v.Every = time.Second
		}
		d.Running = d.Running || machine.Self && machine.Online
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
