package runner

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

// deliver hands the tool whatever is waiting. An idle agent gets it all in one
// message. A busy one gets each steer in its own, which can be taken back.
func (s *step) deliver() {
	l := &s.live
	waiting := s.requests(s.undelivered)
	waiting = waiting[:max(0, min(len(waiting), mostAtOnce-len(l.untaken)))]
	if l.inTurn || len(l.untaken) > 0 {
		for _, asked := range waiting {
			s.send(asked.ID, s.partsOf(asked), asked.Now, asked)
		}
		if parts := s.mailParts(false); parts != nil {
			l.wake = s.send("", parts, false)
		}
		return
	}
	if s.task.Spawn.Role.Leads() {
		s.send("", s.leadOpening(waiting), false, waiting...)
		return
	}
	parts := s.opening(waiting)
	for _, asked := range waiting {
		parts = append(parts, s.partsOf(asked)...)
	}
	mail := s.mailParts(len(parts) == 0)
	if len(parts)+len(mail) == 0 {
		parts = []part{{prompt: "task.resume"}}
	}
	if id := s.send("", append(parts, mail...), false, waiting...); mail != nil {
		l.wake = id
	}
}

func (s *step) send(id string, parts []part, now bool, carried ...*state.Asked) string {
	l := &s.live
	l.messages++
	if id == "" {
		id = "message-" + strconv.Itoa(l.messages)
	}
	if len(l.untaken) == 0 && !l.inTurn {
		l.heard = s.now
	}
	l.untaken[id], l.opened = true, true
	for _, asked := range carried {
		l.carriers[asked.ID] = id
		if asked.Receipt().State == state.Pending {
			s.receipt(asked, state.Sending, "")
		}
	}
	s.do(send{id, parts, now})
	return id
}

// opening returns what comes before the requests in a message that opens a turn.
func (s *step) opening(waiting []*state.Asked) (parts []part) {
	t := s.task
	briefFollows := len(waiting) > 0 && waiting[0].Verb == ""
	resumeFollows := slices.ContainsFunc(waiting, func(a *state.Asked) bool { return a.Verb == state.Resume || a.Verb == state.Switch })
	switch {
	case s.live.opened && t.Unfinished:
		return []part{{prompt: "task.continue"}}
	case s.live.opened:
		return nil
	case briefFollows:
	case t.Handoff != "":
		parts = append(s.brief(), part{prompt: t.Handoff}, part{prompt: "task.handoff"})
		for _, steer := range s.requests(func(a *state.Asked) bool { return a.Verb == state.Steer && wasRead(*a) }) {
			parts = append(parts, part{"task.handoff.steer", prompts.Values{"from": author(steer), "text": steer.Text}})
		}
	case !s.briefed(): // it was stopped, or failed, before it began
		parts = s.brief()
	case t.Unfinished && !resumeFollows:
		parts = []part{{prompt: "task.resume"}}
	}
	if t.Lost != "" {
		parts = append(parts, part{"task.lost", prompts.Values{"lost": t.Lost}})
	}
	return parts
}

func (s *step) partsOf(asked *state.Asked) (parts []part) {
	if asked.Wake != nil {
		return []part{wakePart(steerPrompt, asked)}
	}
	if asked.Receipt().State != state.Pending && s.task.Handoff == "" {
		parts = []part{{prompt: "task.again"}}
	}
	words := prompts.Values{"from": author(asked), "text": asked.Text}
	switch asked.Verb {
	case "":
		return append(parts, s.brief()...)
	case state.Steer:
		return append(parts, part{"steer.message", words})
	case state.Answer:
		return append(parts, part{"task.answer", words})
	default:
		if asked.Text != "" { // a train's switch says why
			return append(parts, part{"steer.message", words})
		}
	}
	if !s.briefed() && !s.live.opened { // the brief says it all
		return nil
	}
	return []part{{prompt: "task.resume"}}
}

// briefed reports whether the agent has ever had its brief.
func (s *step) briefed() bool {
	return slices.ContainsFunc(s.task.Requests, func(a state.Asked) bool {
		return (a.Verb == "" || a.Instructs()) && wasRead(a)
	})
}

// wasRead reports whether a request is in the conversation for good.
func wasRead(a state.Asked) bool {
	return a.Receipt().State == state.Acknowledged || a.Receipt().State == state.NotAcknowledged
}

func (s *step) brief() []part {
	t := s.task
	job := t.Spawn.Job
	framing := map[state.Kind]string{state.Write: "task.brief.write", state.Read: "task.brief.read", state.Review: "review.reviewer"}
	values := prompts.Values{"name": t.Name, "repo": job.Repo, "prompt": job.Prompt, "branch": t.Branch, "commit": t.Base}
	parts := []part{{prompt: prefacePart}, {cmp.Or(job.Brief, framing[job.Kind]), values}}
	if job.Role == state.RefreshRole || job.Role == state.StandingRole {
		return parts
	}
	if len(job.Paths) > 0 {
		parts = append(parts, part{"task.paths", prompts.Values{"paths": strings.Join(job.Paths, " ")}})
	}
	if len(job.After) > 0 {
		parts = append(parts, part{"task.after", prompts.Values{"names": strings.Join(job.After, ", ")}})
	}
	return append(parts, part{prompt: "task.machine"})
}
