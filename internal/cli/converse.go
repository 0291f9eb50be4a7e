package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

const chatHelp = "Enter sends, and steers a lead that is working. End a line with \\ to go on. " +
	"/now TEXT cuts its work short, /attach FILE adds a file, /quit leaves.\n"

// A talk is an interactive chat.
type talk struct {
	*app
	screen io.Writer
	read   func() (string, error)

	mu     sync.Mutex      // a session serves one call at a time
	mine   map[string]bool // messages that are on the screen as they were typed
	status string
}

// converse shows the chat as it grows, and sends what is typed.
func (a *app) converse(ctx context.Context, in ops.ChatInput, history ops.ChatHistoryInput) error {
	if _, err := a.Ledger(); err != nil {
		return err
	}
	t := &talk{app: a, screen: a.out, read: bursts(a.stdin), mine: map[string]bool{}}
	if isTerminal(a.stdin) && isTerminal(a.stderr) {
		restore, err := t.takeTerminal()
		if err != nil {
			return err
		}
		defer restore()
	}
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	var begin sync.Once
	err := a.FollowChat(ctx, history, func(messages []ops.ChatMessage, lead ops.Lead) error {
		defer begin.Do(func() { go func() { leave(t.listen(in)) }() })
		return t.show(messages, lead)
	})
	t.mu.Lock() // a message that is being sent gets out
	defer t.mu.Unlock()
	if cause := context.Cause(ctx); errors.Is(cause, io.EOF) {
		return nil
	} else if cause != nil {
		return cause
	}
	return err
}

func (t *talk) listen(usual ops.ChatInput) error {
	var files []string
	for {
		text, err := t.read()
		if err != nil {
			return err
		}
		in := ops.ChatInput{Text: text, From: usual.From, Now: usual.Now, Files: files}
		switch word, rest, _ := strings.Cut(strings.TrimSpace(text), " "); word {
		case "":
			continue
		case "/quit", "/exit":
			return io.EOF
		case "/help", "/?":
			t.note(strings.TrimSpace(chatHelp))
			continue
		case "/attach":
			if _, err = input.File(rest, "an attachment", protocol.MaxAttachment); err == nil {
				files = append(files, rest)
				t.note("it goes with your next message")
			} else {
				t.note(err.Error())
			}
			continue
		case "/now":
			in.Text, in.Now = rest, true
		default:
			if rest == "" && word[0] == '/' && !strings.ContainsAny(word[1:], "/.\n") { // a path is text
				t.note(fmt.Sprintf("not sent: there is no command %.40s; /help lists them", word))
				continue
			}
		}
		if err := t.send(in); err != nil && !isTerminal(t.stdin) {
			return err
		} else if err != nil {
			t.note("not sent: " + err.Error())
		}
		files = nil
	}
}

func (t *talk) send(in ops.ChatInput) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	sent, err := t.Chat(in)
	if err == nil {
		t.mine[sent.ID] = true
	}
	return err
}

func (t *talk) show(messages []ops.ChatMessage, lead ops.Lead) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	var text strings.Builder
	for _, message := range messages {
		if !t.mine[message.ID] {
			view.Chat(&text, []ops.ChatMessage{message})
		}
	}
	status := view.WaitsOnYou(lead)
	switch {
	case lead.State == ops.NoLead || lead.State == state.Stopped:
		status = "no lead is running: `fleet lead start`"
	case lead.Reason != "" && (lead.State != state.Running || !lead.Online):
		status = fmt.Sprintf("the lead is %s: %s", lead.State, lead.Reason)
	case lead.State == state.Running && status == "":
		status = "the lead is working"
	}
	if status != t.status && status != "" {
		text.WriteString("-- " + view.Line(status) + "\n")
	}
	t.status = status
	if text.Len() > 0 {
		view.Printf(t.screen, "%s", text.String())
	}
	return t.out.Flush()
}
