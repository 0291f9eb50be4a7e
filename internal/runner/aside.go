package runner

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/standing"
)

// aside puts one message to a model that has no tools. It is no task, since a
// task's records and transcript are in the fleet's folder, and this is private.
func (r *Runner) aside(ctx context.Context, in control.AsideInput, progress func(string)) (none control.Nothing, err error) {
	stop, interrupt := context.WithCancel(context.Background())
	defer interrupt()
	r.asides.Store(in.ID, interrupt)
	defer r.asides.Delete(in.ID)
	settings, mark := r.currentSettings(), proctree.NewMark()
	dir := filepath.Join(asidesDir(r.home), mark)
	defer func() { _ = durable.RemoveAll(dir) }() // it holds nothing that the caller lacks
	spec := harness.Spec{
		Mark: mark, Dir: filepath.Join(dir, workDir), State: filepath.Join(dir, stateDir), Env: os.Environ(),
		Kind: harness.Read, Model: in.Model, Effort: in.Effort, Instructions: in.Instructions,
		Abilities: []harness.Ability{}, Fragments: true,
	}
	temp := filepath.Join(dir, tempDir)
	if err := errors.Join(os.MkdirAll(spec.Dir, 0o700), os.MkdirAll(spec.State, 0o700), os.MkdirAll(temp, 0o700)); err != nil {
		return none, err
	}
	if confine.Available() == nil {
		if spec.Confine, err = confine.New(settings); err != nil {
			return none, err
		}
		spec.Confine = spec.Confine.At(spec.Dir, temp, "")
	}
	names := []string{in.Tool}
	if in.Tool == "" {
		names = r.parts.Tools(settings)
	}
	var refusal error
	for _, in.Tool = range names {
		driver, err := r.parts.Find(settings, in.Tool)
		var tool harness.Run
		if err == nil {
			tool, err = driver.Start(ctx, spec)
		}
		if err == nil {
			return none, r.converse(ctx, stop, tool, in, progress)
		} else if refusal == nil || harness.IsAbsent(refusal) && !harness.IsAbsent(err) {
			refusal = err
		}
	}
	return none, refusal
}

func (r *Runner) stopAside(_ context.Context, id string, _ func(string)) (none control.Nothing, err error) {
	interrupt, running := r.asides.Load(id)
	if !running {
		return none, errors.New("no such answer is in progress")
	}
	interrupt.(context.CancelFunc)()
	return none, nil
}

func (r *Runner) converse(ctx, stop context.Context, tool harness.Run, in control.AsideInput, progress func(string)) (err error) {
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	context.AfterFunc(ctx, func() { _ = tool.Stop() })
	if err = tool.Send(harness.Message{ID: "aside", Text: in.Text}); err != nil {
		finish()
	}
	defer context.AfterFunc(stop, func() { _ = tool.Interrupt() })() // if it is lost, the caller hangs up
	pass := func(passage control.Passage) {
		line, _ := json.Marshal(passage) // text always encodes
		progress(string(line))
	}
	for event := range tool.Events() {
		var failure *harness.Failure
		switch e := event.(type) {
		case harness.Text:
			pass(control.Passage{Text: e.Text})
		case harness.Fragment:
			pass(control.Passage{Text: e.Text, PartOf: e.ID})
		case harness.Usage:
			var unknown error
			if !e.Priced {
				e.Nanos, unknown = standing.Price(r.currentSettings(), in.Profile, e.Input, e.Cached, e.Output)
			}
			pass(control.Passage{Nanos: e.Nanos, Unpriced: unknown != nil})
		case harness.Asked:
			_ = tool.Answer(e.ID, harness.Answer{}) // a refusal; if it is lost, the caller hangs up
		case harness.TurnEnded:
			failure = e.Failure
			finish()
		case harness.Exited:
			failure = e.Failure
		}
		if failure != nil && err == nil {
			err = failure
		}
	}
	return err
}

// asidesDir holds a directory for each aside, named by the mark of its processes.
func asidesDir(home string) string { return filepath.Join(home, "asides") }

// clearAsides removes what a node that was killed has left of its private chats.
func clearAsides(home string) (err error) {
	left, _ := os.ReadDir(asidesDir(home)) // there may never have been one
	for _, dir := range left {
		err = errors.Join(err, proctree.End(dir.Name()), durable.RemoveAll(filepath.Join(asidesDir(home), dir.Name())))
	}
	return err
}
