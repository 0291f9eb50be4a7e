package web

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/revise"
)

type promptsData struct {
	Filter filter
	// Troubled are edits that want a look: outdated, contested or retired.
	Troubled, Edited, Others []ops.PromptRow
}

func promptsPage(v *visit) (d promptsData, err error) {
	rows, err := v.Prompts()
	d.Filter = v.filter()
	for _, row := range rows {
		switch {
		case !d.Filter.matches(row.ID, row.When):
		case row.Outdated || row.Retired || row.Contested:
			d.Troubled = append(d.Troubled, row)
		case row.From != ops.FromDefault:
			d.Edited = append(d.Edited, row)
		default:
			d.Others = append(d.Others, row)
		}
	}
	return d, err
}

type promptData struct {
	ops.Prompt
	Topic     string
	ThisFleet bool
	Draft     ops.PromptDraft
	// Compared is a diff from today's default to the draft.
	Compared string
}

func promptPage(v *visit) (d promptData, err error) {
	if d.Prompt, err = v.Prompt(ops.PromptInput{ID: v.Query.Get("id")}); err != nil {
		return d, err
	}
	scope := ops.FromOwner
	if slices.ContainsFunc(d.Edits, func(e ops.PromptEdit) bool { return e.Scope == ops.FromFleet }) {
		scope = ops.FromFleet
	}
	d.Topic, d.ThisFleet, v.Title = v.Topic, cmp.Or(v.Query.Get("scope"), scope) == ops.FromFleet, d.ID
	d.Draft, err = v.DraftPrompt(v.ctx, d.ID, d.ThisFleet)
	d.Compared = revise.Diff("default", "mine", d.Default, d.Draft.Text)
	return d, err
}

func (a *act) setPrompt() error {
	in := ops.SetPromptInput{
		ID: a.field("id"), Reset: a.on("to-default"), Take: a.field("take"), ThisFleet: a.on("this-fleet"),
		DryRun: a.on("check"), Seen: a.field("seen"), Key: a.key,
	}
	if !in.Reset && in.Take == "" {
		in.Text = a.field("text")
	}
	edited, err := a.SetPrompt(a.ctx, in)
	inForce, gone := a.Prompt(ops.PromptInput{ID: in.ID})
	if err == nil && gone != nil { // it was retired, and had only that edit
		a.Go = "prompts"
	}
	if !in.DryRun { // the page shows those of the text in force
		edited.Warnings = slices.DeleteFunc(edited.Warnings, func(w prompts.Warning) bool { return slices.Contains(inForce.Warnings, w) })
	}
	return a.showEdit(edited, err)
}

func (a *act) showEdit(edited ops.Edited, err error) error {
	a.Keep = edited.DryRun
	return a.show("edited", edited, err)
}

type instructionsEditor struct {
	ops.Draft
	Topic string // "" for every fleet
}

func instructionsPage(v *visit) (editors []instructionsEditor, err error) {
	for _, topic := range []string{"", v.Topic} {
		draft, err := v.DraftInstructions(v.ctx, topic != "")
		if err != nil { // a bridge takes none
			v.note(err.Error())
			continue
		}
		editors = append(editors, instructionsEditor{draft, topic})
	}
	return editors, nil
}

func (a *act) setInstructions() error {
	return a.showEdit(a.SetInstructions(a.ctx, ops.SetInstructionsInput{Draft: a.draft(), ThisFleet: a.on("this-fleet"), DryRun: a.on("check"), Key: a.key}))
}

func (a *act) draft() ops.Draft { return ops.Draft{Text: a.field("text"), Seen: a.field("seen")} }
