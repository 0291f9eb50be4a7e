package top

import (
	"context"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (m *model) needKeys(it item) (keys []binding) {
	need := it.need
	answer := func(text string) verb {
		return func(ctx context.Context, s *ops.Session) (string, error) {
			_, err := s.Answer(ctx, ops.AnswerInput{KeyedRef: ops.KeyedRef{ID: need.ID}, Text: text})
			return "answered " + need.Task, err
		}
	}
	answerWith := func(text string) func() tea.Cmd {
		return m.steadily(m.onceRead(func() tea.Cmd { return m.run(need.Dir, answer(text)) }))
	}
	typed := func(p prompt, send func(text string) verb) func() tea.Cmd {
		return m.steadily(plainly(func() {
			p.about, p.dir, p.send = it.id, need.Dir, func(text string, _ bool) verb { return send(text) }
			m.ask(&p)
		}))
	}
	denial := prompt{title: "Deny it. Say why, if you like", verb: "deny", optional: true}
	deny := typed(denial, func(reason string) verb {
		return func(ctx context.Context, s *ops.Session) (string, error) {
			_, err := s.Deny(ctx, ops.DenyInput{KeyedRef: ops.KeyedRef{ID: need.ID}, Reason: strings.Join(strings.Fields(reason), " ")})
			return "denied", err
		}
	})
	switch need.Kind {
	case lead.BlockedTrain, lead.InTerminal:
		return nil
	case lead.Approval:
		return []binding{{"enter y", "approve", m.steadily(func() tea.Cmd { return m.fetchApproval(it) })}, {"n", "deny", deny}}
	case lead.Secret:
		give := typed(prompt{title: "The secret's value, which is not shown", field: field{hidden: true}}, func(value string) verb {
			return func(_ context.Context, s *ops.Session) (string, error) {
				return said(view.Secret)(s.SetSecret(ops.SecretInput{Name: need.ID, Value: value}))
			}
		})
		return []binding{{"enter", "give it", give}, {"n", "deny", deny}}
	case state.Permission, state.Plan, lead.Confirmation:
		return []binding{{"y", "allow", answerWith("yes")}, {"n", "deny", typed(denial, func(reason string) verb { return answer("no " + reason) })}}
	default:
	}
	keys = []binding{{"enter a", "answer", typed(prompt{title: "Answer " + need.Task, draft: it.id}, answer)}}
	for i, option := range need.Options[:min(len(need.Options), 9)] {
		keys = append(keys, binding{strconv.Itoa(i + 1), ansi.Truncate(view.Line(brief(option)), 12, "…"), answerWith(option)})
	}
	if need.Number > 0 && need.Recommendation != "" {
		keys = append(keys, binding{"y", "as recommended", answerWith("rec")})
	} else if need.Recommendation != "" {
		keys = append(keys, binding{"y", "as recommended", answerWith(need.Recommendation)})
	}
	return keys
}

// steadily drops a key that was meant for the row which has just left the cursor.
func (m *model) steadily(do func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if m.unsteady() {
			m.status = outcome{text: "that row is new: look at it, then press the key again"}
			return nil
		}
		return do()
	}
}

func (m *model) unsteady() bool {
	const reaction = 400 * time.Millisecond
	return time.Since(m.slid) < reaction
}

// onceRead turns the page instead, until the end of the text has been on the screen.
func (m *model) onceRead(do func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		switch {
		case m.scroll >= m.hidden():
			return do()
		case m.page == overview:
			m.turnTo(zoomed)
		default:
			m.scrollBy(m.pageSize())
		}
		m.status = outcome{text: "read it to the end first: the same key goes on"}
		return nil
	}
}

// An approval is a command that is about to be put to the person.
type approval struct {
	about, dir string
	gate       ops.Gate
	inAgent    bool
}

func (m *model) fetchApproval(it item) tea.Cmd {
	found := approval{about: it.id, dir: it.need.Dir}
	fetch := m.call(found.dir, func(_ context.Context, s *ops.Session) (_ string, err error) {
		if found.gate, err = s.GateToApprove(it.need.ID); err != nil {
			return "", err
		}
		key, err := s.KeyToApprove()
		found.inAgent = key.InAgent
		return "", err
	})
	// It is open at once, so that a passphrase typed ahead is never taken for keys.
	m.turnTo(zoomed)
	m.ask(&prompt{title: "Looking up the approval key", about: it.id, field: field{hidden: true}, verb: "approve"})
	waiting := m.prompt
	return func() tea.Msg {
		if failure := fetch(); failure.failed {
			failure.from = waiting
			return failure
		}
		return found
	}
}

// offer shows the command whose digest the signature will cover.
func (m *model) offer(a approval) {
	p := m.prompt
	if p == nil || p.about != a.about {
		return
	}
	p.dir, p.signs, p.title = a.dir, lead.DescribeGate(a.gate.Gate), "To run exactly this, enter the approval key's passphrase"
	if a.inAgent {
		p.title, p.yesOrNo, p.hidden = "Run exactly this?", true, false
	}
	p.send = func(passphrase string, _ bool) verb {
		return func(ctx context.Context, s *ops.Session) (string, error) {
			return said(view.Gate)(s.Approve(ctx, ops.ApproveInput{KeyedRef: ops.KeyedRef{ID: a.gate.ID}, Digest: a.gate.Digest, Passphrase: passphrase}))
		}
	}
}
