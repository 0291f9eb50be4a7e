// Package hook is what Claude Code and Codex run at each step of a conversation.
// It brings an agent its mail and keeps its card true.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/internal/wake"
)

// maxEvent is generous, as an event holds a tool's whole output.
const maxEvent = 256 << 20

// Run handles one event. Its error is for a person's eyes only: a hook that
// exits with a failure can block the user's prompt.
func Run(stdin io.Reader, stdout io.Writer) (err error) {
	defer contain(&err)
	e, err := readEvent(stdin)
	if err != nil {
		return err
	}
	c, members := identify(e)
	var toModel, toPerson strings.Builder
	for _, member := range members {
		v := visit{Member: member, event: e, toModel: &toModel, toPerson: &toPerson, several: len(members) > 1}
		err = errors.Join(err, v.handle(c))
	}
	if toModel.Len()+toPerson.Len() == 0 {
		return err
	}
	answer := reply{ToPerson: toPerson.String()}
	if toModel.Len() > 0 {
		answer.ToModel.Event, answer.ToModel.Text = e.Name, disarm(toModel.String())
	}
	return errors.Join(err, view.JSON(stdout, answer))
}

// Wait is the background hook that wakes an idle conversation. If it returns
// any text, the hook must write that to standard error and exit 2.
func Wait(ctx context.Context, stdin io.Reader, stdout io.Writer) (rewake string, err error) {
	defer contain(&err)
	e, err := readEvent(stdin)
	if err != nil || e.Subagent != "" {
		return "", err
	}
	c, found := identify(e)
	var members []conversation.Member
	for _, member := range found {
		// This runs beside the event's own hook, which may not have got this far.
		if member.Moved() || member.Tie.Ended && e.Name != conversation.SessionStart || member.Attend(c) != nil {
			continue
		}
		members = append(members, member)
	}
	if len(members) > 0 && members[0].Tie.Tool == conversation.Claude {
		// `claude -p` waits for even a background hook, unless the hook says this.
		view.Printf(stdout, "{\"async\":true}\n")
	}
	if len(members) > 0 && e.Name == conversation.UserPromptSubmit {
		time.Sleep(time.Second) // let the prompt's own hook bring what mail there is
	}
	return wake.Await(ctx, c, members), nil
}

func readEvent(stdin io.Reader) (e event, err error) {
	if err := json.NewDecoder(io.LimitReader(stdin, maxEvent)).Decode(&e); err != nil {
		return e, fmt.Errorf("standard input must hold a hook event, as JSON: %w", err)
	}
	return e, nil
}

// identify returns the conversation of an event, and the names that it has.
func identify(e event) (c conversation.Conversation, members []conversation.Member) {
	if e.Name == conversation.PostToolUse {
		if members, ok := conversation.Settled(e.Session); ok {
			if len(members) > 0 {
				c = members[0].Tie.Conversation
			}
			return c, members
		}
	}
	c = conversation.OfHook(e.Session)
	if members = c.Members(); len(members) == 0 && e.Name == conversation.SessionStart {
		members = c.TakePreset()
	}
	return c, members
}

// contain turns a panic into an error. Go exits 2 on one, which is the very
// code with which a hook blocks a prompt.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
