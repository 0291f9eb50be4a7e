package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/preface"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/vault"
)

// A run is one attempt: from making the worktree to the end of the process.
type run struct {
	actor  *actor
	task   *state.Task // as it was at the start
	tell   func(any)
	cancel context.CancelFunc
	share  int
	asks   sync.Map // the tool's id of each open need

	// These are set before the started event.
	site    *site
	tool    harness.Run
	words   prompts.Set
	preface preface.Preface

	// These are for a standing agent.
	grant      *standing.Grant
	scrubber   *vault.Scrubber
	otherRepos []string

	spending
	warnedOfUncommitted atomic.Bool
	described           sync.Map // the tools whose descriptions are on record
}

func (a *actor) launch(ctx context.Context, tell func(any)) *run {
	r := &run{actor: a, task: a.task, tell: tell, share: shareOfCores(a.load())}
	runCtx, cancel := context.WithCancel(ctx)
	r.cancel = cancel
	a.helpers.Go(func() {
		defer cancel()
		end := exited{}
		if err := r.serve(ctx, runCtx, &end.Exited); err != nil {
			var classified bool
			if end.Failure, classified = errors.AsType[*harness.Failure](err); !classified {
				end.Failure = &harness.Failure{Cause: harness.Unusable, Message: err.Error()}
			}
		}
		if r.tool != nil && ctx.Err() == nil {
			end.work = r.site.collect(ctx, false)
		}
		tell(end)
	})
	return r
}

// serve passes on the tool's events until it has exited. runCtx ends the tool,
// and ctx the collecting of its work too.
func (r *run) serve(ctx, runCtx context.Context, end *harness.Exited) (err error) {
	a, settings := r.actor, r.actor.currentSettings()
	driver, err := a.parts.Find(settings, r.task.Tool)
	if err != nil {
		return err
	}
	if r.grant, err = standing.GrantOf(a.ledger, r.task.Spawn.Job); err != nil {
		return err
	}
	left, err := r.checkBudget(driver)
	if err != nil {
		return err
	}
	if r.site, err = a.openSite(r.task); err != nil {
		return err
	}
	spec, err := r.site.prepare(runCtx, settings, r.share, r.tell)
	if err != nil {
		return err
	}
	if r.task.Spawn.Kind == state.Write {
		a.writesIn.Store(r.site)
	}
	if err := r.chooseWords(runCtx, &spec); err != nil {
		return err
	}
	closeTools, err := r.offerTools(runCtx, &spec)
	if err != nil {
		return err
	}
	defer closeTools()
	spec.Resume, spec.Kind, spec.Model, spec.Effort = r.task.Session, harness.Kind(r.task.Spawn.Kind), r.task.Model, r.task.Effort
	spec.Abilities, spec.BudgetNanos = roleOf(r.task).abilities, left
	if err := r.applyGrant(runCtx, &spec); err != nil {
		return err
	}
	if err := r.start(runCtx, driver, spec); err != nil {
		return err
	}
	defer context.AfterFunc(runCtx, func() { a.warn("cannot stop its tool", r.tool.Stop()) })()
	r.tell(started{r.tool.Conversation()})
	for e := range r.tool.Events() {
		e = r.scrub(e)
		if exit, ok := e.(harness.Exited); ok {
			*end = exit
		} else {
			r.pass(ctx, e)
		}
	}
	return r.refusal
}

// start gives the tool its instructions, and records them.
func (r *run) start(ctx context.Context, driver harness.Harness, spec harness.Spec) error {
	a := r.actor
	instructions := r.instructions()
	spec.Instructions = instructions.Text
	spec.Denied, spec.Nested = r.words.Render("task.denied", nil), r.words.Render("task.nested", nil)
	ctx, cancel := context.WithTimeout(ctx, a.currentSettings().Duration(home.AgentStall))
	defer cancel()
	tool, err := driver.Start(ctx, spec)
	if err != nil {
		return err
	}
	r.tool = tool
	a.transcript.write("node", fmt.Sprintf("started %s %s", r.task.Tool, r.task.Model))
	a.noteTold(instructions)
	a.noteTold(tasks.Telling{Attempt: r.task.Attempt, As: tasks.AsLacks, Tools: lacks(r.task.Tool, spec)})
	return nil
}

func (r *run) pass(ctx context.Context, e harness.Event) {
	a := r.actor
	a.transcript.event(e)
	switch e := e.(type) {
	case harness.Offered:
		a.noteTold(tasks.Telling{Attempt: r.task.Attempt, As: tasks.AsTools, Tools: e.Tools})
	case harness.Usage:
		r.tell(r.charge(e))
		return
	case harness.Limit:
		a.advertiser.noteLimit(r.task.Tool, e)
	case harness.Asked:
		r.asks.Store(needID(r.task.Attempt, e.ID), e)
	case harness.TurnEnded:
		if r.refusal != nil && (e.Failure != nil || e.Interrupted) {
			return // its exit gives the real reason
		}
		ended := turnEnded{TurnEnded: e}
		if e.Failure == nil {
			ended.work = r.site.collect(ctx, r.saidReady())
		} else if e.Failure.Cause == harness.UsageLimit {
			a.advertiser.noteLimit(r.task.Tool, harness.Limit{Used: 1, Resets: e.Failure.Resets})
		}
		r.tell(ended)
		return
	}
	r.tell(e)
}

// answer gives a person's words to each question that they made no choice for.
func (r *run) answer(e answer) error {
	stored, ok := r.asks.LoadAndDelete(e.need)
	if !ok {
		return harness.ErrNotAsked
	}
	asked := stored.(harness.Asked)
	for len(e.Choices) < len(asked.Questions) {
		e.Choices = append(e.Choices, e.Text)
	}
	e.Choices = e.Choices[:len(asked.Questions)]
	return r.tool.Answer(asked.ID, e.Answer)
}
