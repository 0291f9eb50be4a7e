package runner

import (
	"context"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func (a *actor) refold() {
	if count := a.ledger.Count(a.subject); a.task != nil && (count == a.records || count == 0) {
		return
	}
	entries := a.ledger.About(a.subject)
	named := state.Tasks(entries)
	if i := slices.IndexFunc(named, func(t *state.Task) bool { return t.ID == a.id }); i >= 0 {
		a.task, a.records = named[i], len(entries)
		a.current = !a.task.Rival && a.task.Spawn.Generation == named[len(named)-1].Spawn.Generation
	}
}

// record writes a step, and waits for as long as the disk refuses: nothing is
// done that is not on record. It returns nil if ctx ends first.
func (a *actor) record(ctx context.Context, progress state.Progress) (publish func() error) {
	draft := ledger.Draft{Subject: a.subject, By: a.name, Payload: fit(progress)}
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		entry, publish, err := a.ledger.Commit(draft)
		if err == nil {
			next := *a.task
			next.Requests, next.Statements = slices.Clone(next.Requests), slices.Clone(next.Statements)
			written, _ := state.Decode[state.Progress](entry)
			next.Apply(written, entry.Created)
			a.transcript.step(a.task, written)
			a.task = &next
			a.records++
			return publish
		}
		a.warn("cannot record its progress", err)
		if !pace.Sleep(ctx, pause) {
			return nil
		}
	}
}

// fit shortens the texts of a step that is too large for a record.
func fit(progress state.Progress) state.Progress {
	if len(state.Encode(progress).Encode()) < protocol.MaxHeader*3/4 {
		return progress
	}
	for i := range progress.Needs {
		need := &progress.Needs[i]
		need.Text, need.Options, need.Recommendation = clip(need.Text, longestLine), nil, clip(need.Recommendation, longestLine)
	}
	for i := range progress.Reports {
		progress.Reports[i].Text = clip(progress.Reports[i].Text, longestLine)
	}
	return progress
}
