package ops

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// DraftChatInput is a message to the model that drafts a Definition.
type DraftChatInput struct {
	Draft, Text string
	// Retry sends the last message again.
	Retry bool
}

// DraftChat passes on each passage of the reply, and keeps it and its change at
// once, so that a reply which fails or is stopped loses nothing that had come.
func (s *Session) DraftChat(ctx context.Context, in DraftChatInput, each func(prose string)) (draft.Draft, error) {
	const mostCorrections = 2
	shelf, err := s.shelf()
	if err != nil {
		return draft.Draft{}, err
	}
	start, err := shelf.Change(in.Draft, func(d *draft.Draft) error {
		if in.Retry && len(d.Chat) == 0 {
			return errors.New("there is no message to send again")
		} else if in.Retry {
			in.Text = d.Chat[len(d.Chat)-1].Message
		}
		if d.Rival != nil {
			return draft.ErrCollision
		}
		d.Title, d.Closed = cmp.Or(d.Title, draft.TitleOf(in.Text)), false
		d.Chat = append(d.Chat, draft.Turn{Message: in.Text, Failure: "it was cut off"})
		return lead.CheckMessage(in.Text, 0)
	})
	if err != nil {
		return start, err
	}
	r := &draftReply{shelf: shelf, start: start, base: start.Definition, each: each}
	for try := 0; try == 0 || err == nil && r.refusal != nil && try <= mostCorrections; try++ {
		err = cmp.Or(s.askForDraft(ctx, r), ctx.Err())
	}
	err = cmp.Or(r.trouble, err, r.refusal)
	if ctx.Err() != nil {
		err = errors.New("it was stopped")
	}
	d, saveErr := shelf.Change(in.Draft, func(d *draft.Draft) error {
		r.turn(d).Failure = ""
		if err != nil {
			r.turn(d).Failure = err.Error()
		}
		return nil
	})
	return d, cmp.Or(saveErr, err)
}

func (s *Session) askForDraft(ctx context.Context, r *draftReply) error {
	const mostTurns = 40
	profile, err := tasks.Profile("")
	if err != nil {
		return err
	}
	var lines []string
	earlier := r.start.Chat[:len(r.start.Chat)-1]
	for _, turn := range earlier[max(0, len(earlier)-mostTurns):] {
		lines = append(lines, "person: "+strconv.Quote(turn.Message), "you: "+strconv.Quote(turn.Reply))
	}
	set := prompts.For(s.fleet)
	in := control.AsideInput{Profile: profile, Instructions: set.Render("author.system", prompts.Values{"schema": definition.Schema})}
	in.Model = cmp.Or(r.start.Model, in.Model)
	in.Text = set.Render("author.message", prompts.Values{
		"chat": strings.Join(lines, "\n"), "definition": r.base.JSON(), "message": r.turn(&r.start).Message,
	})
	if r.refusal != nil {
		in.Text += "\n\n" + set.Render("author.refused", prompts.Values{"definition": r.refused, "problem": r.refusal.Error()})
	}
	in.ID, r.charged = protocol.NewID(), false
	err = s.askAside(ctx, in, r.hear)
	if r.unfinished != "" || ctx.Err() != nil {
		r.keep(control.Passage{Text: r.unfinished, Unpriced: !r.charged})
	}
	return err
}

// askAside listens a little longer once ctx ends, as a tool names its cost last.
func (s *Session) askAside(ctx context.Context, in control.AsideInput, hear func(string)) error {
	const grace = 3 * time.Second
	node, err := s.node(ctx)
	if err != nil {
		return err
	}
	listening, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, hangUp)
		if _, err := control.StopAside.Call(listening, node, in.ID, nil); err != nil {
			hangUp()
		}
	})()
	_, err = control.Aside.Call(listening, node, in, hear)
	return err
}
