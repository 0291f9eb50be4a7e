package ops

import (
	"cmp"
	"context"
	"encoding/json"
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
	if err = cmp.Or(r.trouble, err, r.refusal); ctx.Err() != nil {
		err = errors.New("it was stopped")
	}
	d, saveErr := shelf.Change(in.Draft, func(d *draft.Draft) error {
		if r.turn(d).Failure = ""; err != nil {
			r.turn(d).Failure = err.Error()
		}
		return nil
	})
	return d, cmp.Or(saveErr, err)
}

// A draftReply is an answer in progress.
type draftReply struct {
	shelf draft.Shelf
	start draft.Draft
	base  definition.Definition // the last that the model knew of
	each  func(string)
	// refusal is what is wrong with refused, the last Definition that it gave.
	refusal, trouble error
	refused          string
	// unfinished is what has come of the passage partOf.
	unfinished, partOf string
	said               string    // the finished passages
	stored             time.Time // when unfinished last was
	charged            bool      // the last model call has named its cost
}

func (r *draftReply) turn(d *draft.Draft) *draft.Turn { return &d.Chat[len(r.start.Chat)-1] }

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
	in.Text = set.Render("author.message", prompts.Values{"chat": strings.Join(lines, "\n"), "definition": r.base.JSON(), "message": r.turn(&r.start).Message})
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

func (r *draftReply) hear(line string) {
	var passage control.Passage
	if err := json.Unmarshal([]byte(line), &passage); err != nil {
		r.trouble = err
	}
	if passage.PartOf == "" {
		r.keep(passage)
		return
	} else if passage.PartOf != r.partOf {
		r.unfinished, r.partOf = "", passage.PartOf
	}
	if r.unfinished += passage.Text; time.Since(r.stored) > time.Second { // for a terminal that is closed
		_, err := r.shelf.Change(r.start.ID, func(d *draft.Draft) error {
			r.turn(d).Reply = strings.TrimSpace(r.said + "\n" + r.unfinished)
			return nil
		})
		r.trouble, r.stored = cmp.Or(r.trouble, err), time.Now()
	}
}

func (r *draftReply) keep(passage control.Passage) {
	if r.charged = r.charged || passage.Nanos > 0; passage.Text != "" {
		r.unfinished = ""
	}
	prose, block, found := draft.Proposal(passage.Text)
	r.said = strings.TrimSpace(r.said + "\n" + prose)
	_, err := r.shelf.Change(r.start.ID, func(d *draft.Draft) error {
		d.Nanos, d.Unpriced = d.Nanos+passage.Nanos, d.Unpriced || passage.Unpriced
		if r.turn(d).Reply = strings.TrimSpace(r.said + "\n" + r.unfinished); !found {
			return nil
		}
		var proposed definition.Definition
		if proposed, r.refusal = definition.Parse(block); r.refusal == nil {
			d.Accept(r.base, proposed)
			r.base = proposed
		}
		r.refused = block
		return nil
	})
	if r.trouble = cmp.Or(r.trouble, err); prose != "" {
		r.each(prose)
	}
}
