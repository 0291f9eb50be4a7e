package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

type standingData struct {
	Agents  []ops.StandingAgent
	Refresh ops.StandingAgent
	Drafts  []draft.Draft
	Library []ops.LibraryEntry
	Pager   pager
}

func standingPage(v *visit) (d standingData, err error) {
	agents, err := v.StandingAgents()
	if err != nil {
		return d, err
	}
	d.Refresh = agents[len(agents)-1]
	d.Agents, d.Pager = paged(v, agents[:len(agents)-1], 100)
	drafts, draftsErr := v.AgentDrafts()
	d.Drafts = slices.DeleteFunc(drafts, func(d draft.Draft) bool { return d.Closed })
	d.Library, err = v.Library()
	return d, cmp.Or(draftsErr, err)
}

type standingAgentData struct {
	ops.StandingDetail
	Tab   string
	Runs  []ops.StandingRun
	Pager pager
}

func standingAgentPage(v *visit) (d standingAgentData, err error) {
	const inChat, onAPage = 30, 50
	if d.StandingDetail, err = v.Standing(v.Query.Get("name")); err != nil {
		return d, err
	}
	switch d.Tab, v.Title = v.choice("tab", "chat", "activity", "memory", "definition"), d.Name; d.Tab {
	case "chat":
		d.Runs, err = v.StandingActivity(d.Name, inChat)
	case "activity":
		d.Runs, err = v.StandingActivity(d.Name, v.from()+onAPage+1) // the one more says that there is a next page
		slices.Reverse(d.Runs)
		d.Runs, d.Pager = paged(v, d.Runs, onAPage)
		d.Pager.Of = 0
	}
	return d, err
}

func (a *act) runStanding() error {
	run, err := a.RunStanding(a.ctx, ops.RunStandingInput{Name: a.field("name"), Key: a.key})
	a.say("A run of %s is %s", run.Name, run.State)
	return err
}

func (a *act) setStanding() error {
	mode := state.Mode(a.field("mode"))
	if !slices.Contains([]state.Mode{state.Active, state.Paused, state.Killed, state.Deleted}, mode) {
		return errNotOffered
	} else if mode == state.Deleted {
		a.Go = "standing"
	}
	agent, err := a.SetStanding(a.ctx, ops.SetStandingInput{Name: a.field("name"), Mode: mode, Key: a.key})
	a.say("%s is %s", agent.Name, agent.State)
	return err
}

func (a *act) refreshMemory() error {
	ctx, cancel := context.WithTimeout(a.ctx, 3*time.Second) // it goes on by itself
	defer cancel()
	refreshed, err := a.RefreshMemory(ctx, a.key)
	if errors.Is(err, context.DeadlineExceeded) {
		a.say("The refresh has begun, and the chat will show what it changes")
		return nil
	}
	a.say("%s", refreshed.Line)
	return err
}
