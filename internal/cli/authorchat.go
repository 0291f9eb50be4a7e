package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"

	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// An authoring is one sitting at a draft's chat.
type authoring struct {
	*app
	id         string
	interrupts chan os.Signal
	// typed is set while a line is being read. None is while an editor has the terminal.
	typed chan typedLine
	// held is a line that came during an answer, and waits for its end.
	held *typedLine
	// failed means that something that was asked for did not happen.
	failed bool
}

type typedLine struct {
	text string
	last bool
}

var errQuit = errors.New("quit")

func (a *app) authorInChat(ctx context.Context, d draft.Draft) error {
	c := &authoring{app: a, id: d.ID, interrupts: make(chan os.Signal, 1)}
	signal.Notify(c.interrupts, os.Interrupt)
	defer signal.Stop(c.interrupts)
	view.AgentDraft(a.out, d)
	for _, turn := range d.Chat {
		view.Printf(a.out, "> %s\n", view.Block(turn.Message))
		view.Quote(a.out, turn.Reply)
		if turn.Failure != "" {
			view.Printf(a.out, "(%s)\n", view.Line(turn.Failure))
		}
	}
	view.DraftChange(a.out, d.Definition, d)
	view.Printf(a.out, "Say what the agent should do. /help lists the commands.\n")
	for {
		line := c.next()
		err := c.obey(ctx, strings.TrimSpace(line.text))
		_ = a.out.Flush()
		if err != nil && !errors.Is(err, errQuit) {
			a.note(err.Error())
			c.failed = true
		}
		if !line.last && !errors.Is(err, errQuit) {
			continue
		}
		if c.failed && !isTerminal(a.stdin) {
			return exitFailure
		}
		return nil
	}
}

// reading returns where the next line arrives. It reads no byte past that line.
func (c *authoring) reading() <-chan typedLine {
	if c.typed == nil {
		typed := make(chan typedLine, 1)
		c.typed = typed
		go func() {
			text, err := readLine(c.stdin, protocol.MaxBody)
			typed <- typedLine{text, err != nil}
		}()
	}
	return c.typed
}

func (c *authoring) next() (line typedLine) {
	_ = c.out.Flush()
	if c.held != nil {
		line, c.held = *c.held, nil
		return line
	}
	for {
		if isTerminal(c.stdin) {
			view.Printf(c.stderr, "> ")
		}
		select {
		case line = <-c.reading():
			c.typed = nil
			return line
		case <-c.interrupts:
			c.note("no answer is in progress; /quit leaves")
		}
	}
}

// during runs something slow, which /stop or Ctrl+C ends. Only this goroutine prints.
func (c *authoring) during(ctx context.Context, slow func(ctx context.Context, say func(string)) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	said, done := make(chan string, 64), make(chan error, 1)
	go func() {
		defer close(said)
		done <- slow(ctx, func(text string) { said <- text })
	}()
	for {
		var typed <-chan typedLine
		_ = c.out.Flush()
		if c.held == nil {
			typed = c.reading()
		}
		select {
		case text, more := <-said:
			if !more {
				return <-done
			}
			view.Quote(c.out, text)
		case <-c.interrupts:
			stop()
		case line := <-typed:
			c.typed = nil
			if word := strings.TrimSpace(line.text); word == "/stop" {
				stop()
			} else if word != "/edit" || !isTerminal(c.stdin) {
				c.held = &line
			} else if err := c.editDraft(); err != nil {
				c.note(err.Error())
			}
		}
	}
}

// chat has the model answer, and shows what that changed and what the chat has cost.
func (c *authoring) chat(ctx context.Context, in ops.DraftChatInput) error {
	before, err := c.AgentDraft(c.id)
	in.Draft = c.id
	if err != nil {
		return err
	}
	var after draft.Draft
	err = c.during(ctx, func(ctx context.Context, say func(string)) (err error) {
		after, err = c.DraftChat(ctx, in, say)
		return err
	})
	if after.ID == "" || len(after.Chat) == len(before.Chat) {
		return err
	}
	view.DraftChange(c.out, before.Definition, after)
	view.Printf(c.out, "This chat has cost %s\n", view.ChatCost(after))
	if err != nil {
		return errors.New("the reply is not whole: what came is kept, and /retry asks again. The cause: " + err.Error())
	}
	return nil
}
