package web

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

type chatData struct {
	ops.Lead
	Turns                []chatTurn
	Earlier              string // an address
	Orders               []ops.Order
	Checklist, Decisions []ops.Item
	Offers               offers
}

type chatTurn struct {
	ops.TalkTurn
	Card *needCard
}

// Held reports whether there is a lead to talk to.
func (d chatData) Held() bool { return d.State != ops.NoLead && d.State != state.Stopped }

func chatPage(v *visit) (d chatData, err error) {
	const atFirst, more, mostItems = 40, 100, 50
	last, _ := strconv.Atoi(v.Query.Get("last"))
	last = max(last, atFirst)
	talk, err := v.Talk(last)
	if err != nil {
		return d, err
	}
	if d.Lead = talk.Lead; talk.Earlier {
		d.Earlier = v.with("last", strconv.Itoa(last+more))
	}
	for _, turn := range talk.Turns {
		shown := chatTurn{TalkTurn: turn}
		if turn.Need != nil {
			shown.Card = v.cardOf(ops.FleetNeed{Need: *turn.Need, Fleet: v.Topic})
		}
		d.Turns = append(d.Turns, shown)
	}
	orders, ordersErr := v.Orders(ops.TasksInput{})
	checklist, checklistErr := v.Items(state.Checklist, false)
	decisions, decisionsErr := v.Items(state.Decisions, false)
	slices.Reverse(decisions)
	d.Orders = slices.DeleteFunc(orders, func(o ops.Order) bool { return o.State != "open" })
	d.Checklist, d.Decisions = checklist, decisions[:min(len(decisions), mostItems)]
	if !d.Held() {
		d.Offers, err = v.offers()
	}
	return d, cmp.Or(ordersErr, checklistErr, decisionsErr, err)
}

func (a *act) chat() error {
	in := ops.ChatInput{Text: a.field("text"), Now: a.on("now"), Key: a.key}
	if uploads := a.request.MultipartForm.File["files"]; len(uploads) > 0 {
		dir, err := os.MkdirTemp("", "fleet-attach")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		for i, upload := range uploads {
			in.Files = append(in.Files, filepath.Join(dir, strconv.Itoa(i), filepath.Base(upload.Filename)))
			if err := save(upload, in.Files[i]); err != nil {
				return err
			}
		}
	}
	_, err := a.Chat(in)
	return err
}

func save(upload *multipart.FileHeader, path string) error {
	file, err := upload.Open()
	if err != nil {
		return err
	}
	data, err := io.ReadAll(file)
	return errors.Join(err, file.Close(), os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
}

func (a *act) startLead() error {
	lead, err := a.StartLead(a.ctx, ops.StartLeadInput{Repo: a.field("repo"), On: a.field("on"), ProfileName: a.field("profile"), Fresh: a.on("fresh"), Key: a.key})
	a.say("The lead is on %s", lead.Machine)
	return err
}

func (a *act) stopLead() error {
	_, err := a.StopLead(a.ctx, ops.Keyed{Key: a.key})
	a.say("The lead is stopped. Its agents and the train carry on.")
	return err
}

func (a *act) changeDecision() error {
	in := ops.ChangeDecisionInput{KeyedRef: a.ref(), Reason: a.word("reason")}
	if in.Text = a.word("text"); a.on("revoke") {
		in.Text = ""
	} else if in.Text == "" {
		return errors.New("say what is decided instead, or revoke it")
	}
	_, err := a.ChangeDecision(in)
	a.say("The lead is told at its next turn")
	return err
}

func (a *act) removeItems() error {
	_, err := a.RemoveItems(ops.RemoveItemsInput{IDs: a.request.PostForm["id"], Key: a.key})
	return err
}

func (a *act) undoMemory() error {
	_, err := a.UndoMemory(a.ctx, ops.UndoMemoryInput{IDs: []string{a.field("id")}, Key: a.key})
	a.say("Undone")
	return err
}
