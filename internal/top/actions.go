package top

import (
	"context"
	"io"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/view"
)

// A verb runs away from the screen, and returns what to say of its result.
type verb func(context.Context, *ops.Session) (string, error)

// An outcome is how a verb ended.
type outcome struct {
	text   string
	failed bool
	// from is the prompt that ran it, and typed is what that held.
	from  *prompt
	typed string
}

// call runs a verb in a session of its own, as a command would.
func (m *model) call(dir string, do verb) func() outcome {
	ctx := m.ctx
	return func() outcome {
		var notices []string
		session := &ops.Session{Dir: dir, Notify: func(text string) { notices = append(notices, text) }}
		defer session.Close()
		text, err := do(ctx, session)
		if err != nil {
			return outcome{text: err.Error(), failed: true}
		}
		return outcome{text: strings.Join(slices.DeleteFunc(append([]string{text}, notices...), func(s string) bool { return s == "" }), "; ")}
	}
}

func (m *model) run(dir string, do verb) tea.Cmd {
	call := m.call(dir, do)
	return func() tea.Msg { return call() }
}

// said gives a verb's result in the first line of the command's own words.
func said[T any](show func(io.Writer, T)) func(T, error) (string, error) {
	return func(result T, err error) (string, error) {
		if err != nil {
			return "", err
		}
		line, _, _ := strings.Cut(text(show, result), "\n")
		return line, nil
	}
}

func (m *model) taskKeys(it item) []binding {
	dir, name := m.world.dir, it.name
	steer := func(now bool) func() tea.Cmd {
		return plainly(func() {
			m.ask(&prompt{title: "Steer " + name, draft: dir + " steer " + name, dir: dir, mayHurry: true, now: now, send: func(text string, now bool) verb {
				return func(_ context.Context, s *ops.Session) (string, error) {
					_, err := s.Steer(ops.SteerInput{Name: name, Text: text, Now: now})
					return "sent to " + name, err
				}
			}})
		})
	}
	keys := []binding{{"s", "steer", steer(false)}, {"S", "now", steer(true)}}
	for _, queued := range slices.Backward(m.shown.steers) {
		if queued.State == state.Pending {
			keys = append(keys, binding{"w", "withdraw", func() tea.Cmd {
				return m.run(dir, func(ctx context.Context, s *ops.Session) (string, error) {
					return said(view.Steer)(s.Withdraw(ctx, ops.KeyedRef{ID: queued.ID}))
				})
			}})
			break
		}
	}
	switch {
	case it.isLead():
		return keys
	case it.task.State.Closed():
		return append(keys, binding{"r", "resume", m.steadily(func() tea.Cmd {
			return m.run(dir, func(ctx context.Context, s *ops.Session) (string, error) {
				return said(view.Task)(s.Resume(ctx, ops.ResumeInput{Name: name}))
			})
		})})
	}
	return append(keys, binding{"x", "stop", plainly(func() {
		m.ask(&prompt{title: "Stop " + name + "? Its worktree and conversation stay.", dir: dir, yesOrNo: true, send: func(string, bool) verb {
			return func(ctx context.Context, s *ops.Session) (string, error) {
				return said(view.Task)(s.Stop(ctx, ops.StopInput{Name: name}))
			}
		}})
	})})
}

func (m *model) changeKeys(it item) []binding {
	if !it.change.Open() {
		return nil
	}
	label, ask := "hold", (*ops.Session).TrainHold
	if it.change.State == state.Held {
		label, ask = "release", (*ops.Session).TrainRelease
	}
	request := ops.TrainRequest{Repo: it.change.Repo, Branches: []string{it.change.Branch}}
	return []binding{{"h", label, m.steadily(func() tea.Cmd {
		return m.run(m.world.dir, func(ctx context.Context, s *ops.Session) (string, error) {
			return said(func(w io.Writer, rows []queue.Row) {
				for _, row := range rows {
					view.Printf(w, "%s: %s", row.Branch, row.State)
				}
			})(ask(s, ctx, request))
		})
	})}}
}

func (m *model) openChat() {
	if dir := m.world.dir; dir != "" {
		m.turnTo(chatting)
		m.ask(&prompt{title: "To the lead", draft: dir + " chat", dir: dir, mayHurry: true, stays: true, send: func(text string, now bool) verb {
			return func(_ context.Context, s *ops.Session) (string, error) {
				_, err := s.Chat(ops.ChatInput{Text: text, Now: now})
				return "", err
			}
		}})
	}
}
