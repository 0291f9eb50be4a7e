package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"sync"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/revise"
)

type draftData struct {
	draft.Draft
	Answering bool
	Collision string // a diff
	Offers    offers
}

func draftPage(v *visit) (d draftData, err error) {
	_, d.Answering = v.server.chats.stops.Load(v.Query.Get("id"))
	if d.Draft, err = v.AgentDraft(v.Query.Get("id")); err != nil {
		return d, err
	} else if v.Title = d.Title; d.Rival != nil {
		d.Collision = revise.Diff("chat", "mine", d.Definition.JSON(), d.Rival.JSON())
	}
	d.Offers, err = v.offers()
	return d, err
}

// newDraft starts from a saved agent, from the library, from a first message, or blank.
func (a *act) newDraft() error {
	made, err := a.Author(a.ctx, ops.AuthorInput{From: a.field("from"), Key: a.key})
	if a.Go = "draft?id=" + url.QueryEscape(made.ID); err != nil || a.word("text") == "" || len(made.Chat) > 0 {
		return err
	}
	return a.converse(ops.DraftChatInput{Draft: made.ID, Text: a.field("text")})
}

func (a *act) sayToDraft() error {
	return a.converse(ops.DraftChatInput{Draft: a.field("id"), Text: a.field("text"), Retry: a.on("again")})
}

// draftChats are the replies in progress. One goes on while its tab reloads or closes.
type draftChats struct {
	stops   sync.Map // a context.CancelFunc, by draft
	running sync.WaitGroup
}

// converse returns once the draft holds the message. The draft then shows how the reply goes.
func (a *act) converse(in ops.DraftChatInput) error {
	before, err := a.AgentDraft(in.Draft)
	if err != nil {
		return err
	}
	chats, fleets := &a.server.chats, a.server.fleets
	ctx, stop := context.WithCancel(a.ctx)
	if _, busy := chats.stops.LoadOrStore(in.Draft, stop); busy {
		stop()
		return errors.New("the last message is still being answered: wait for that, or stop it")
	}
	changes, ended := fleets.subscribe(ctx), make(chan error, 1)
	chats.running.Go(func() {
		session := fleets.session(a.topic)
		defer session.Close()
		_, err := session.DraftChat(ctx, in, func(string) {})
		stop()
		chats.stops.Delete(in.Draft)
		ended <- err
		fleets.redraw()
	})
	for over := false; ; {
		select {
		case <-changes:
		case err = <-ended:
			over = true
		}
		if now, _ := a.AgentDraft(in.Draft); len(now.Chat) > len(before.Chat) {
			return nil
		} else if over {
			return err
		}
	}
}

func (a *act) hushDraft() error {
	if stop, running := a.server.chats.stops.Load(a.field("id")); running {
		stop.(context.CancelFunc)()
	}
	return nil
}

// editDraft takes what was typed, and then reviews the draft if it is asked to.
func (a *act) editDraft() error {
	var base definition.Definition
	if err := json.Unmarshal([]byte(a.field("base")), &base); err != nil {
		return err
	}
	if a.field("text") != a.field("base") {
		if _, err := a.EditDraft(a.field("id"), base, a.field("text")); err != nil {
			return err
		}
	}
	done, err := a.Author(a.ctx, ops.AuthorInput{Draft: a.field("id"), On: a.field("on"), Review: a.on("review")})
	if done.Review == nil {
		a.say("The draft is changed")
		return err
	}
	review := struct {
		ops.Authored
		Diff string
	}{Authored: done}
	if done.Replaces != "" {
		review.Diff = cmp.Or(revise.Diff("saved", "draft", done.Replaces, done.Definition.JSON()), " It is the same.")
	}
	return a.show("review", review, err)
}

func (a *act) pickSide() error {
	_, err := a.Author(a.ctx, ops.AuthorInput{Draft: a.field("id"), Pick: a.field("side"), Key: a.key})
	return err
}

func (a *act) saveDraft() error {
	done, err := a.Author(a.ctx, ops.AuthorInput{Draft: a.field("id"), Save: true, Digest: a.field("digest"), Key: a.key})
	if err == nil {
		a.Go = "standing-agent?name=" + url.QueryEscape(done.Saved.Name)
		a.say("Saved %s", done.Saved.Name)
	}
	return err
}

func (a *act) deleteDraft() error {
	_, err := a.DeleteDraft(a.field("id"), a.key)
	a.Go = "standing"
	return cmp.Or(err, a.hushDraft())
}
