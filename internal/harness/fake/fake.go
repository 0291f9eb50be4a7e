// Package fake is a harness with no process and no model, for tests and
// benchmarks. A function plays the agent:
//
//	tool := &fake.Harness{Agent: func(turn *fake.Turn) {
//		steers := turn.Tool("make test", func() { <-gate })
//		turn.Say(fmt.Sprint("done, after ", len(steers), " steers"))
//	}}
package fake

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
)

// Harness implements [harness.Harness]. Set its fields before the first start.
type Harness struct {
	// Agent plays one turn, which ends when it returns. Nil says "ok".
	Agent func(*Turn)
	// Refuse, if set, can fail a start.
	Refuse func(harness.Spec) error
	// Sent, if set, is called as each message reaches a run.
	Sent   func(*Run, harness.Message)
	Models []string
	// ProbeTime is how long the tool takes to be found.
	ProbeTime time.Duration
}

// Probe implements [harness.Harness].
func (h *Harness) Probe(context.Context, []string) (harness.Info, error) {
	time.Sleep(h.ProbeTime)
	return harness.Info{Path: "fake", Version: "1.0.0", Models: h.Models, Efforts: []string{"low", "medium", "high"}}, nil
}

// Start implements [harness.Harness].
func (h *Harness) Start(_ context.Context, spec harness.Spec) (harness.Run, error) {
	if h.Refuse != nil {
		if err := h.Refuse(spec); err != nil {
			return nil, err
		}
	}
	run := &Run{Feed: harness.NewFeed(), Spec: spec, tool: h, conversation: spec.Resume, asks: map[string]chan harness.Answer{}}
	if spec.Resume == "" {
		run.conversation = rand.Text()
	}
	return run, nil
}
