package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// look learns from the remote where the base is, and what has landed.
func (t *Train) look(ctx context.Context) error {
	if t.Now().Before(t.nextLook) {
		return nil
	}
	var branches []string
	for _, c := range t.changes {
		if !c.admitted() {
			branches = append(branches, c.Branch)
		}
	}
	view, err := t.Repo.Look(ctx, branches)
	if err != nil {
		return err
	}
	if view.Base != t.plan.Base {
		t.cancel(func(plan.Run) bool { return true })
		t.plan.Reset(view.Base)
		t.redBase, t.lastActive = backoff{}, t.Now()
		clear(t.cars)
	}
	t.readRules(view)
	for _, c := range t.changes {
		if !c.admitted() {
			c.looked, c.tip = true, view.Heads[c.Branch]
		} else if commit := view.Landed[c.patch.Head]; commit != "" {
			c.patch.Commit, c.patch.Landed = "", commit
		}
	}
	if view.Outside != nil {
		if err := t.Records.NoteMove(*view.Outside); err != nil {
			return err
		}
	}
	t.nextLook = t.Now().Add(t.lookEvery())
	return nil
}

// fit reports whether the rules allow anything to land.
func (t *Train) fit() bool { return t.unfit == nil }

func (t *Train) readRules(view View) {
	rules, err := settings.Parse(view.Settings)
	t.rules, t.unfit = rules, nil
	switch {
	case view.Misplaced == settings.Path:
		t.unfit = fmt.Errorf("%w: %s is in the checkout, and not yet on %s: commit and push it", settings.ErrNoCheck, settings.Path, t.Base)
	case view.Misplaced != "":
		t.unfit = fmt.Errorf("%w: rename %s to %s on %s", settings.ErrNoCheck, view.Misplaced, settings.Path, t.Base)
	case view.Settings == nil:
		t.unfit = fmt.Errorf("%w: %s has no %s; `fleet train init` proposes one", settings.ErrNoCheck, t.Base, settings.Path)
	case errors.Is(err, settings.ErrNoCheck):
		t.unfit = fmt.Errorf("%w: give `check` a command in %s on %s", err, settings.Path, t.Base)
	case err != nil:
		t.unfit = fmt.Errorf("mend %s on %s: %w", settings.Path, t.Base, err)
	}
}

// connect also stops a train whose only checks are GitHub's, if there are none.
func (t *Train) connect(ctx context.Context) (err error) {
	if !t.fit() || t.rules.GitHub == nil {
		return nil
	}
	if t.forge, err = t.Connect(ctx); err != nil || t.rules.Check != "" {
		return err
	}
	count, err := t.forge.Required(ctx, *t.rules.GitHub)
	if err == nil && count == 0 {
		t.unfit = fmt.Errorf("%w: GitHub requires none for %s; set `check` or `github.checks` in %s",
			settings.ErrNoCheck, t.Base, settings.Path)
	}
	return err
}

// admit squashes the changes that have no patch yet.
func (t *Train) admit(ctx context.Context) error {
	return t.each(func(c *change) error {
		if c.admitted() || !c.looked {
			return nil
		}
		defer func() { t.burst.add(t.Now()) }()
		return t.squash(ctx, c)
	})
}

// squash gives a change its patch on the present base, or ends it.
func (t *Train) squash(ctx context.Context, c *change) error {
	head, again := cmp.Or(c.patch.Head, c.Head, c.tip), c.admitted()
	if head == "" {
		return t.reject(c, state.Missing, "the remote has no branch %s: push it, and add it again", c.Branch)
	}
	patch, err := t.Repo.Squash(ctx, head, t.plan.Base)
	if err != nil {
		return err
	}
	// This machine may not have seen the rewind, but the records tell of the landing.
	if patch.Commit != "" && slices.ContainsFunc(c.Of.Changes, func(o *state.Change) bool { return o.Landed() && o.Ending.Head == head }) {
		patch.Commit, patch.Flaw = "", Removed(t.Base)
	}
	t.cancel(func(run plan.Run) bool { return run.Holds(c.ID) })
	t.plan.Forget(c.ID)
	c.patch, c.inspection = patch, ""
	switch {
	case patch.Landed != "":
		return t.end(c, state.Ending{Commit: patch.Landed})
	case patch.Flaw == nil, c.withdrawn():
		return nil
	case again && patch.Flaw.Cause == state.NothingToLand:
		return t.end(c, state.Ending{Commit: t.plan.Base, Reason: "other commits brought all of it to " + t.Base})
	}
	return t.reject(c, patch.Flaw.Cause, "%s", patch.Flaw.Reason)
}

// Removed is the flaw of a change that landed, and that a rewind took away.
func Removed(base string) *Flaw {
	return &Flaw{
		state.Dropped,
		"it landed, and was then removed from " + base + "; to land it again, commit it anew with `git commit --amend --no-edit`",
	}
}
