package runner

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

const mostQuestions = 5

// state checks what the agent says through `report` or `ask_lead`, and signs it.
func (r *run) state(ctx context.Context, said state.Statement) error {
	a := r.actor
	if said.Result == state.Ready {
		if err := r.checkReady(ctx); err != nil {
			return err
		}
	}
	return a.ledger.Exclusively(func() error {
		task := r.now()
		switch {
		case task.Attempt != r.task.Attempt || task.State.Closed():
			return errors.New("this run has ended")
		case said.Result == state.Asks && len(task.Needs) >= mostQuestions:
			return r.refuse("task.refused.questions", prompts.Values{"count": strconv.Itoa(len(task.Needs))})
		case said.Result.IsVerdict() && (task.Result.IsVerdict() || r.pending(task).IsVerdict()):
			return r.refuse("task.refused.verdict", nil)
		}
		said.Task, said.Attempt, said.Order = task.ID, task.Attempt, len(task.Statements)+1
		_, err := a.ledger.Write(ledger.Draft{Subject: a.subject, By: a.name, Payload: said})
		return err
	})
}

// now returns the task as its records stand, which may be ahead of its actor.
func (r *run) now() *state.Task {
	return cmp.Or(tasks.WithID(r.actor.ledger, r.task.Name, r.task.ID), r.task)
}

// refuse returns a prompt as the error of a tool call.
func (r *run) refuse(prompt string, values prompts.Values) error {
	return errors.New(r.words.Render(prompt, values))
}

// pending returns what this run last reported in the turn that is in progress.
func (r *run) pending(task *state.Task) (result state.Result) {
	for _, said := range task.Statements {
		if !said.Settled && said.Attempt == r.task.Attempt && said.Result != state.Asks {
			result = said.Result
		}
	}
	return result
}

func (r *run) saidReady() bool { return r.pending(r.now()) == state.Ready }

// checkReady gives a writer the chance to mend a branch that is not what it thinks.
func (r *run) checkReady(ctx context.Context) error {
	switch w := r.site.collect(ctx, false); {
	case !w.collected:
		return errors.New(w.trouble)
	case w.head == "":
		return r.refuse("task.refused.empty", prompts.Values{"branch": r.site.tree.Branch})
	case len(w.uncommitted) > 0 && !r.warnedOfUncommitted.Swap(true):
		return r.refuse("task.refused.uncommitted", prompts.Values{"files": excerpt.Start(strings.Join(w.uncommitted, ", "), 2000)})
	}
	return nil
}
