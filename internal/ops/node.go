package ops

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/autostart"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
)

// A Node is this machine's node, after Up.
type Node struct {
	Name    string `json:"name"`
	Device  string `json:"device"`
	Started bool   `json:"started"` // false if it was running already
	control.Status
}

// Up starts the node unless it is running, and returns when it is ready.
func (s *Session) Up(ctx context.Context, options control.Options) (Node, error) {
	h, err := control.FindHome()
	root, rootErr := home.Root()
	if err = cmp.Or(err, rootErr); err != nil {
		return Node{}, err
	}
	status, started, err := h.Up(ctx, options)
	if err != nil {
		return Node{}, err
	}
	if !sameDir(status.Root, root) {
		return Node{}, fmt.Errorf("this home's node is syncing %s, not %s: run `fleet down` first, or give this root its own $FLEET_HOME", status.Root, root)
	}
	for _, problem := range status.Problems {
		s.notifyProblem(fleetProblem(problem))
	}
	return Node{status.Machines[0].Name, status.Machines[0].Device, started, status}, nil
}

func nodeIsDown() bool {
	h, err := control.FindHome()
	return err == nil && !h.Running()
}

// node returns the home of a node that is running, starting it if need be.
func (s *Session) node(ctx context.Context) (control.Home, error) {
	node, err := s.Up(ctx, control.Options{})
	if err != nil {
		return "", err
	}
	if node.Started {
		s.notify("started this machine's node; `fleet service install` keeps it running after a reboot")
	}
	return control.FindHome()
}

// enrol gives this machine its keys. A node that is starting makes them itself.
func (s *Session) enrol(ctx context.Context) error {
	if nodeIsDown() {
		return control.Enrol()
	}
	_, err := s.node(ctx)
	return err
}

// ask calls the node, starting it if need be.
func ask[In, Out any](ctx context.Context, s *Session, verb control.Verb[In, Out], input In, progress func(string)) (result Out, err error) {
	h, err := s.node(ctx)
	if err != nil {
		return result, err
	}
	return verb.Call(ctx, h, input, progress)
}

// Stopped is the outcome of Down.
type Stopped struct {
	Stopped bool `json:"stopped"` // false if it was not running
}

// Down stops the node, and returns when it has ended.
func Down(ctx context.Context) (Stopped, error) {
	h, err := control.FindHome()
	if err != nil {
		return Stopped{}, err
	}
	stopped, err := h.Down(ctx)
	return Stopped{stopped}, err
}

// A Service is the node's entry with the system's service manager.
type Service struct {
	File      string `json:"file"`
	Installed bool   `json:"installed"`
}

// InstallService has the system start the node, now and after each reboot.
func (s *Session) InstallService(ctx context.Context) (Service, error) {
	h, err := control.FindHome()
	entry, entryErr := autostart.ForThisMachine()
	if err = cmp.Or(err, entryErr, h.Prepare()); err != nil {
		return Service{}, err
	}
	if err := entry.Install(ctx, s.Notify); err != nil {
		return Service{}, err
	}
	if entry.Supervises() { // then it must be the one that started the node
		if _, err := h.Down(ctx); err != nil {
			return Service{}, err
		}
		if err := cmp.Or(entry.Start(ctx), h.AwaitRunning(ctx)); err != nil {
			return Service{}, err
		}
	}
	_, err = s.Up(ctx, control.Options{})
	return Service{entry.File, true}, err
}

// UninstallService undoes InstallService, and stops the node if it was installed.
func UninstallService(ctx context.Context) (Service, error) {
	entry, err := autostart.ForThisMachine()
	if err != nil {
		return Service{}, err
	}
	removed, err := entry.Uninstall(ctx)
	if removed && err == nil {
		_, err = Down(ctx)
	}
	return Service{File: entry.File}, err
}

func fleetProblem(problem control.Problem) fleetfs.Problem {
	return fleetfs.Problem{Path: problem.Subject, Cause: problem.Cause, Fix: problem.Fix}
}

// checkNode is the doctor's look at sync.
func checkNode(ctx context.Context) (problems []fleetfs.Problem) {
	h, err := control.FindHome()
	if err != nil {
		return nil
	}
	status := h.ReadStatus()
	settings, _ := home.Load()
	if !status.Running && (len(status.Machines) > 1 || settings.Get(home.SyncthingKey) != "") {
		return []fleetfs.Problem{{Path: "node", Cause: "it is not running, so mail to other machines waits", Fix: "run `fleet up`; `fleet service install` starts it after each reboot"}}
	}
	found, err := control.Check.Call(ctx, h, control.Nothing{}, nil)
	if err != nil { // as in a sandbox
		found = status.Problems
	}
	for _, each := range found {
		problem := fleetProblem(each)
		if each.Tunable {
			problem.Repair = func() error {
				_, err := control.TuneSyncthing.Call(ctx, h, control.Nothing{}, nil)
				return err
			}
		}
		problems = append(problems, problem)
	}
	return problems
}
