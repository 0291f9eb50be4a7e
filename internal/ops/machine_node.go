package ops

import (
	"cmp"
	"context"
	"fmt"

	"github.com/fleetfs/fleet/fleetfs"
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
	if !home.SamePlace(status.Root, root) {
		return Node{}, fmt.Errorf("this home's node is syncing %s, not %s: run `fleet down` first, or give this root its own $FLEET_HOME",
			status.Root, root)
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

// askNode calls the node, starting it if need be.
func askNode[In, Out any](ctx context.Context, s *Session, verb control.Verb[In, Out], input In, progress func(string)) (result Out, err error) {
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

func fleetProblem(problem control.Problem) fleetfs.Problem {
	return fleetfs.Problem{Path: problem.Subject, Cause: problem.Cause, Fix: problem.Fix}
}
