package mcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// page bounds an inbox that was asked for with no limit.
const page = 20

func (s *server) addMembership() {
	add(s, "join", quick(s.join), view.Joined)
	add(s, "handoff", slow(call.Handoff), view.HandedOff)
}

func (s *server) addMail() {
	add(s, "who", bare(call.Who), view.Who)
	add(s, "status", quick(call.Status), view.Status)
	add(s, "send", quick(call.Send), view.Sent)
	add(s, "reply", quick(call.Reply), view.Sent)
	add(s, "inbox", quick(inbox), view.Inbox)
	add(s, "wait", wait, waited)
	add(s, "done", quick(call.Done), view.Handled)
	add(s, "read", quick(call.Read), view.WholeLetters)
	add(s, "thread", quick(call.Thread), view.Letters)
	add(s, "sent", quick(call.Sent), view.SentMessages)
	add(s, "search", quick(call.Search), view.Hits)
	add(s, "context_put", quick(call.PutContext), view.Stored)
	add(s, "context_get", slow(call.GetContext), view.Document)
}

func (s *server) addClaims() {
	add(s, "claim", slow(call.Claim), view.Claimed)
	add(s, "release", slow(call.Release), view.Released)
	add(s, "claims", bare(call.Claims), view.Claims)
}

type joinInput struct {
	Name string `json:"name,omitempty"`
	ops.JoinInput
}

func (s *server) join(c call, in joinInput) (ops.Joined, error) {
	c.As = cmp.Or(in.Name, c.As)
	joined, err := c.Join(in.JoinInput)
	if err == nil {
		fleet, _ := c.Fleet() // Join has opened it
		s.remember(c.thread, Options{Dir: fleet.Dir(), As: joined.Name})
		if joined.Orchestrator {
			s.directs.Do(s.addDirecting)
		}
	}
	return joined, err
}

func inbox(c call, in ops.InboxInput) ([]ops.Letter, error) {
	in.Limit = cmp.Or(in.Limit, page)
	return c.Inbox(in)
}

type waitInput struct {
	Timeout *float64 `json:"timeout,omitempty"`
}

func wait(ctx context.Context, c call, in waitInput) ([]ops.Letter, error) {
	const usual, longest = 540, 24 * 60 * 60
	seconds := float64(usual)
	if in.Timeout != nil {
		seconds = min(*in.Timeout, longest)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds*float64(time.Second)))
	defer cancel()
	err := c.Watch(ctx, ops.WatchInput{Once: true}, func([]ops.Arrival) error { return nil })
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return inbox(c, ops.InboxInput{})
}

func waited(w io.Writer, letters []ops.Letter) {
	if len(letters) == 0 {
		view.Printf(w, view.NoNewMail)
	}
	view.Letters(w, letters)
}
