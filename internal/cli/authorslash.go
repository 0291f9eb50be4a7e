package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

const authorHelp = `/review [NAME]   show all that would be saved, under NAME if given
/save            save what was reviewed, as a new agent
/apply           save what was reviewed, as the next revision of the agent that it came from
/run MESSAGE     run the saved agent, after saving what was reviewed
/publish LABEL   add the draft to your library, for good
/edit            change the Definition in your editor
/pick mine|chat  settle an edit that collides with a change from the chat
/model [MODEL]   show or choose the model of this chat
/stop            stop the answer in progress, as Ctrl+C does
/retry           send your last message again
/delete          delete the draft and this chat
/quit            leave; the draft is kept
`

func (c *authoring) obey(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	if !strings.HasPrefix(line, "/") {
		return c.chat(ctx, ops.DraftChatInput{Text: line})
	}
	command, rest, _ := strings.Cut(line, " ")
	rest = strings.TrimSpace(rest)
	author := func(in ops.AuthorInput) error {
		in.Draft = c.id
		return show(c.app, view.Authored)(c.Author(ctx, in))
	}
	if rest == "" && (command == "/run" || command == "/publish" || command == "/pick") {
		return fmt.Errorf("%s needs a word after it: see /help", command)
	}
	switch command {
	case "/review":
		return author(ops.AuthorInput{Review: true, Name: rest})
	case "/save", "/apply":
		return c.saveDraft(ctx, command)
	case "/run":
		return c.runDraft(ctx, rest)
	case "/publish":
		return author(ops.AuthorInput{Publish: rest})
	case "/pick":
		return author(ops.AuthorInput{Pick: rest})
	case "/edit":
		return c.editDraft()
	case "/model":
		return c.chooseModel(rest)
	case "/retry":
		return c.chat(ctx, ops.DraftChatInput{Retry: true})
	case "/stop":
		c.note("no answer is in progress")
	case "/delete":
		return cmp.Or(show(c.app, draftDeleted)(c.DeleteDraft(c.id, "")), errQuit)
	case "/quit":
		view.Printf(c.out, "`fleet author %s` opens it again\n", c.id)
		return errQuit
	case "/help":
		view.Printf(c.out, "%s", authorHelp)
	default:
		return fmt.Errorf("unknown command %.60q: see /help", command)
	}
	return nil
}

func (c *authoring) saveDraft(ctx context.Context, command string) error {
	d, err := c.AgentDraft(c.id)
	switch revises := d.Edits == d.Definition.Name; {
	case err != nil:
		return err
	case command == "/apply" && !revises:
		return errors.New("this draft is of no saved agent: /save makes a new one")
	case command != "/apply" && revises && !d.Closed:
		return fmt.Errorf("%s is saved already: /apply changes it, and /review NAME makes this a new agent", d.Edits)
	case d.Reviewed == "":
		return errors.New("nothing is saved unseen: /review it first")
	}
	return show(c.app, view.Authored)(c.Author(ctx, ops.AuthorInput{Draft: c.id, Save: true, Digest: d.Reviewed}))
}

func (c *authoring) runDraft(ctx context.Context, message string) error {
	d, err := c.AgentDraft(c.id)
	if unchanged := d.Edits != "" && d.Version == 0; err == nil && !d.Closed && !unchanged {
		err = c.saveDraft(ctx, "/run")
	}
	if err != nil {
		return err
	}
	run, err := c.RunStanding(ctx, ops.RunStandingInput{Name: d.Definition.Name, Text: message})
	if err != nil {
		return err
	}
	err = c.during(ctx, func(ctx context.Context, _ func(string)) (err error) {
		run, err = c.AwaitRun(ctx, run.ID)
		return err
	})
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("the run goes on: see `fleet standing activity %s`", definition.Inbox(d.Definition.Name))
	}
	return show(c.app, view.StandingRun)(run, err)
}

func (c *authoring) chooseModel(model string) error {
	d, err := c.AgentDraft(c.id)
	if err == nil && model != "" {
		d, err = c.SetDraftModel(c.id, model)
	}
	if err == nil {
		view.Printf(c.out, "This chat uses %s\n", view.Line(cmp.Or(d.Model, "the default model")))
	}
	return err
}

// editDraft leaves a text that cannot be taken in its file.
func (c *authoring) editDraft() error {
	before, err := c.AgentDraft(c.id)
	if err != nil {
		return err
	}
	dir, path, err := fileToEdit("definition.json", before.Definition.JSON())
	if err != nil {
		return err
	}
	if err := c.runEditor(path); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	text, err := input.Text(nil, path, "a Definition", definition.MaxSize)
	if err == nil && strings.TrimSpace(text) != before.Definition.JSON() {
		after, editErr := c.EditDraft(c.id, before.Definition, text)
		if err = editErr; err == nil {
			view.DraftChange(c.out, before.Definition, after)
		}
	}
	if err != nil {
		return fmt.Errorf("%w; your text is in %s, which --definition takes", err, path)
	}
	return os.RemoveAll(dir)
}
