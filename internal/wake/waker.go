// Package wake starts a turn in an idle conversation when mail comes for it.
//
// A waker is one waiting process for each agent, and needs no node. What it
// sends never holds a sender's words, since a tool may take a wake-up for its
// user's prompt: the turn's first hook brings the mail, labelled.
package wake

import (
	"context"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/protocol"
)

// Mark starts every wake-up, so that a hook can tell one from a person's prompt.
const Mark = "[fleet wake-up]"

// Flags returns what to add to a command to run it as the agent, from anywhere.
func Flags(agent *fleetfs.Agent) string {
	return " --as " + agent.Name() + " --dir " + proc.QuotePath(agent.Fleet().Dir())
}

// Limit returns how many wake-ups in a row an agent may have.
func Limit() int {
	settings, _ := home.Load() // broken settings leave the default, never no cap
	return settings.Int(home.WakeLimit)
}

func poll() time.Duration {
	settings, _ := home.Load()
	return settings.Duration(home.WatchPoll)
}

// A waker wakes one agent, in one way.
type waker struct {
	agent *fleetfs.Agent
	way   protocol.Wake
	// ring sends the text that starts a turn.
	ring func(ctx context.Context, text string) error
	// duty reports whether to wake the agent for now, and whether ever again.
	duty func() (onDuty, dismissed bool)

	mailSince time.Time
}

// run returns when the waker is dismissed, or soon if the agent already has one.
func (w *waker) run(ctx context.Context) {
	leave, ok := w.agent.Occupy(ctx, string(w.way), home.Machine())
	if !ok {
		return
	}
	defer leave()
	dirs := func() []string { return conversation.Dirs(w.agent) }
	_ = fleetfs.Until(ctx, poll(), dirs, func(polled bool) (bool, error) {
		onDuty, dismissed := w.duty()
		if onDuty && !dismissed {
			_ = w.look(ctx, polled) // a full disk may have room at the next poll
		}
		return dismissed, nil
	})
}

func (w *waker) look(ctx context.Context, polled bool) error {
	if polled {
		_, _ = claims.Concede(w.agent.Fleet(), w.agent.Name()) // a lost claim becomes mail
	}
	local := conversation.StateOf(w.agent)
	var due bool
	var state conversation.State
	var now situation
	if err := local.Update(func(latest *conversation.State) error {
		now = w.situation(*latest)
		due, state = decide(latest, now), *latest
		return nil
	}); err != nil {
		return err
	}
	if due {
		return w.call(ctx, local)
	}
	if polled && !state.Working { // a turn that has hung must be free to look stale
		_ = w.agent.CheckIn()
	}
	return conversation.ShowWake(w.agent, standing(state, now))
}

func (w *waker) situation(state conversation.State) situation {
	s := situation{now: time.Now(), limit: Limit(), way: w.way}
	for _, mail := range state.News(w.agent) {
		if mail.Priority != protocol.Low {
			s.mail = append(s.mail, mail.File)
		}
	}
	if len(s.mail) == 0 {
		w.mailSince = time.Time{}
		return s
	}
	if w.mailSince.IsZero() {
		w.mailSince = s.now
	}
	s.waited = s.now.Sub(w.mailSince)
	return s
}

func (w *waker) call(ctx context.Context, local fleetfs.Local[conversation.State]) error {
	w.mailSince = time.Time{}
	text := prompts.For(w.agent.Fleet()).Render("wake.prompt", prompts.Values{"name": w.agent.Name(), "flags": Flags(w.agent)})
	failure := w.ring(ctx, Mark+" "+text)
	if failure == nil {
		return nil
	}
	return local.Update(func(state *conversation.State) error {
		if state.Call != nil {
			state.Call.Failure = failure.Error()
		}
		return nil
	})
}
