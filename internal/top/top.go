// Package top is the terminal view of `fleet top`. It shows what package ops
// reads, and each of its keys calls one verb.
package top

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"github.com/fleetfs/fleet/internal/ops"
)

// Options say which fleet to show first.
type Options struct{ Topic, Dir string }

// Run takes over the terminal until the person quits, or ctx ends.
func Run(ctx context.Context, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	session := &ops.Session{Topic: options.Topic, Dir: options.Dir}
	defer session.Close()
	var first focus
	if fleet, err := session.Fleet(); err == nil {
		first.dir = fleet.Dir()
	} else if options != (Options{}) {
		return err
	}
	changes, err := session.Changes(ctx)
	if err != nil {
		return err
	}
	wanted := make(chan focus, 1)
	program := tea.NewProgram(newModel(ctx, first, wanted), tea.WithContext(ctx), tea.WithFPS(120))
	go (&reader{changes: changes, focus: first}).run(ctx, wanted, func(w world) { program.Send(w) })
	if _, err = program.Run(); ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}
