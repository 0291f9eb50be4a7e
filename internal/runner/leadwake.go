package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// The prompts of a lead's messages. Until it is sent, a part with events holds
// only the ids of their wakes: the digest is then as fresh as it can be.
const (
	firstPrompt  = "lead.first"
	wakePrompt   = "lead.wake"
	steerPrompt  = "lead.steer"
	voicePrompt  = "lead.voice"
	resumePrompt = "lead.resume"
	wakesValue   = "wakes"
)

func wakePart(prompt string, wakes ...*state.Asked) part {
	var ids []string
	for _, asked := range wakes {
		ids = append(ids, asked.ID)
	}
	return part{prompt, prompts.Values{wakesValue: strings.Join(ids, " ")}}
}

// leadOpening returns the message that opens a lead's turn. A blank conversation
// is also told what an earlier one took, and did not finish with.
func (s *step) leadOpening(waiting []*state.Asked) (parts []part) {
	t := s.task
	blank := !s.live.opened && (t.Handoff != "" || !s.briefed())
	if blank {
		parts = []part{{prompt: prefacePart}, {prompt: firstPrompt}}
	}
	if !s.live.opened {
		parts = append(parts, part{prompt: voicePrompt})
	}
	if t.Unfinished || slices.ContainsFunc(waiting, func(a *state.Asked) bool { return a.Receipt().State != state.Pending }) {
		parts = append(parts, part{prompt: resumePrompt})
	}
	wakes := s.requests(func(a *state.Asked) bool {
		return a.Wake != nil && (slices.Contains(waiting, a) || blank && a.Owed() && a.Receipt().State.Final())
	})
	parts = append(parts, wakePart(wakePrompt, wakes...))
	for _, asked := range waiting {
		if asked.Wake == nil && asked.Text != "" {
			parts = append(parts, s.partsOf(asked)...)
		}
	}
	return parts
}

// withWakes fills in a lead's message.
func (a *actor) withWakes(parts []part) (filled []part) {
	if !a.task.Spawn.Role.Leads() {
		return parts
	}
	a.board.Skip = a.subject // it is the costliest to fold, and here already
	b, settings := a.board.Read(a.ledger), a.currentSettings()
	for _, p := range parts {
		var events []state.Event
		for id := range strings.FieldsSeq(p.values[wakesValue]) {
			events = append(events, a.task.Request(id).Wake.Events...)
		}
		switch p.prompt {
		case firstPrompt:
			p.values = prompts.Values{
				"repo": a.task.Spawn.Repo, "profiles": strings.Join(tasks.ProfileNames(settings), ", "),
				"chat": b.Recent(),
			}
		case voicePrompt:
			p.values = prompts.Values{"voice": settings.Get(home.LeadVoice)}
			if p.values["voice"] == "" {
				continue
			}
		case wakePrompt:
			p.values = b.Digest(b.Survey(a.ledger, a.hub.Ledgers()))
			p.values["events"] = b.Lines(a.run.words, a.ledger.Fleet, events)
		case steerPrompt:
			p.values = prompts.Values{"events": b.Lines(a.run.words, a.ledger.Fleet, events)}
		}
		filled = append(filled, p)
	}
	return filled
}

// bringsNews reports whether a wake may find the lead's checkout behind the base.
func bringsNews(asked *state.Asked) bool {
	return asked.Wake != nil && slices.ContainsFunc(asked.Wake.Events, func(e state.Event) bool {
		return e.Message != "" || e.Prompt == lead.LandedPrompt
	})
}

// follow keeps a lead's checkout at the base. Nothing but the node can change
// that checkout, so git may run in it.
func (s *site) follow(ctx context.Context, base string) error {
	if !s.task.Spawn.Role.Leads() {
		return nil
	}
	s.busy.Lock()
	defer s.busy.Unlock()
	return s.tree.MoveTo(ctx, base)
}
