package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// The kinds of need that only a lead has. A chat message that raises one has the
// kind as its topic.
const (
	Approval     state.NeedKind = "approval"
	Secret       state.NeedKind = "secret"
	Confirmation state.NeedKind = "confirmation"
	Nudge        state.NeedKind = "nudge"
	Paused       state.NeedKind = "paused"
)

// BlockedTrain is the need of a train on which nothing can land. It takes no
// answer, and its text says what to mend.
const BlockedTrain state.NeedKind = "blocked train"

// InTerminal is the need of an agent that no node runs, whose tool asks for a
// permission. Only that tool takes the answer.
const InTerminal state.NeedKind = "terminal"

// A Wait is something that waits on the person.
type Wait struct {
	state.Need
	Task, Machine string
	// Brief is the heart of the need's text.
	Brief string
	// Piloted means that auto-pilot is having it reviewed.
	Piloted bool
}

// Waits returns what the lead waits on the person for, oldest first.
func (b *Board) Waits() (waits []Wait) {
	add := func(id string, kind state.NeedKind, since protocol.Timestamp, brief, text string) *Wait {
		waits = append(waits, Wait{
			Need: state.Need{ID: id, Kind: kind, Text: text, Since: since}, Task: state.Lead,
			Machine: b.Office.Machine, Brief: brief,
		})
		return &waits[len(waits)-1]
	}
	questions := b.Items(state.Decisions, state.Undecided)
	for _, item := range questions {
		text := fmt.Sprintf("%d. %s", item.Number, item.Question)
		wait := add(item.ID, state.Question, item.Created, text, text)
		wait.Recommendation, wait.Number = item.Advice, item.Number
	}
	for _, gate := range b.Gates {
		if gate.State == state.GateWaiting && !b.Office.Refuses(gate.ID, gate.Term) {
			add(gate.ID, Approval, gate.Created, gate.Line, DescribeGate(gate)).Machine = gate.Machine
		}
	}
	for _, secret := range b.Secrets {
		if secret.Wanted != "" {
			add(secret.ID, Secret, secret.Created, secret.Name+"@"+secret.Machine, describeSecret(secret.SecretStep)).Machine = secret.Machine
		}
	}
	for _, proposed := range b.Proposals {
		if proposed.Consent == nil && !b.Office.Refuses(proposed.ID, proposed.Term) {
			add(proposed.ID, Confirmation, proposed.Created, proposed.Shown, proposed.Shown).Options = []string{"yes", "no"}
		}
	}
	lastWake, spoke := conversationOf(b.Current()).lastWake, false
	for _, message := range slices.Backward(b.Chat) {
		switch kind := state.NeedKind(message.Topic); {
		case !b.Office.Held() || message.Voice == state.PersonVoice:
			return sortWaits(waits)
		case kind == Nudge, kind == Paused && message.Ref == lastWake:
			add(message.ID, kind, message.Created, message.Text, message.Text)
		case message.Voice == state.LeadVoice && message.Topic == "":
			if !spoke && len(waits) == 0 && asks(message.Text) {
				add(message.ID, state.Question, message.Created, message.Text, message.Text)
			}
			spoke = true
		}
	}
	return sortWaits(waits)
}

func sortWaits(waits []Wait) []Wait {
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Or(cmp.Compare(a.Since, b.Since), cmp.Compare(a.Number, b.Number)) })
	return waits
}

// asks catches a question that the lead put in its own words, and not through `decide`.
func asks(text string) bool {
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " *")
		after := strings.TrimLeft(rest, "0123456789")
		if after != rest && strings.IndexAny(after, ".)") == 0 && strings.Contains(after, "?") {
			return true
		}
	}
	return strings.HasSuffix(text, "?")
}

// AllWaits adds what any task waits on the person for.
func (b *Board) AllWaits() []Wait {
	waits, all := b.Waits(), slices.Clone(b.Leads)
	for _, work := range b.Work {
		all = append(all, work.Task)
	}
	for _, task := range all {
		for _, need := range task.Needs {
			if need.Of == "" {
				waits = append(waits, Wait{
					Need: need, Task: task.Name, Machine: task.Spawn.Machine, Brief: need.Text,
					Piloted: b.piloted(need),
				})
			}
		}
	}
	return waits
}
