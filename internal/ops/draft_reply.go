package ops

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
)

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
	r.unfinished += passage.Text
	if time.Since(r.stored) > time.Second { // for a terminal that is closed
		_, err := r.shelf.Change(r.start.ID, func(d *draft.Draft) error {
			r.turn(d).Reply = strings.TrimSpace(r.said + "\n" + r.unfinished)
			return nil
		})
		r.trouble, r.stored = cmp.Or(r.trouble, err), time.Now()
	}
}

func (r *draftReply) keep(passage control.Passage) {
	r.charged = r.charged || passage.Nanos > 0
	if passage.Text != "" {
		r.unfinished = ""
	}
	prose, block, found := draft.Proposal(passage.Text)
	r.said = strings.TrimSpace(r.said + "\n" + prose)
	_, err := r.shelf.Change(r.start.ID, func(d *draft.Draft) error {
		d.Nanos, d.Unpriced = d.Nanos+passage.Nanos, d.Unpriced || passage.Unpriced
		r.turn(d).Reply = strings.TrimSpace(r.said + "\n" + r.unfinished)
		if !found {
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
	r.trouble = cmp.Or(r.trouble, err)
	if prose != "" {
		r.each(prose)
	}
}
