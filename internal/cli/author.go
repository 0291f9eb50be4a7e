package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) authorCommand() *cobra.Command {
	var in ops.AuthorInput
	cmd := &cobra.Command{
		Use:   "author [DRAFT]",
		Short: "Draft a standing agent in a private chat or from a file, review it, and save it",
		Args:  arguments(0, 1),
		Example: `  fleet author
  fleet author --from assistant
  fleet author --definition agent.json --no-input --review
  fleet author 3f9c81d0 --no-input --save --review-digest DIGEST`,
	}
	flags := cmd.Flags()
	file := flags.String("definition", "", "read the Definition from `FILE`, or - for standard input")
	noInput := flags.Bool("no-input", false, "open no chat, and call no model")
	flags.StringVar(&in.From, "from", "", "start from the saved agent or the library entry `NAME`")
	flags.StringVar(&in.Name, "name", "", "give the agent this `NAME`")
	flags.StringVar(&in.On, "on", "", "the `MACHINE` that is to host it (default: this one)")
	flags.StringVar(&in.Pick, "pick", "", "settle a collision for one `SIDE`: mine or chat")
	flags.BoolVar(&in.Review, "review", false, "show all that would be saved, and a digest of it")
	flags.BoolVar(&in.Save, "save", false, "save what was reviewed")
	flags.StringVar(&in.Digest, "review-digest", "", "the `DIGEST` that the review ended with")
	flags.StringVar(&in.Publish, "publish", "", "add it to your library, for good, as `LABEL`")
	keyFlag(cmd, &in.Key)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Draft = strings.Join(args, "")
		if *file != "" {
			text, err := input.Text(a.stdin, *file, "a Definition", definition.MaxSize)
			in.Definition = &text
			if err != nil {
				return err
			}
		}
		scripted := *noInput || a.json || in.Review || in.Save || in.Publish != ""
		if scripted && in.Draft+in.From+*file == "" {
			return errors.New("with no chat there is nothing to draft from: give a DRAFT, --definition or --from")
		}
		done, err := a.Author(cmd.Context(), in)
		if err == nil && !scripted {
			return a.authorInChat(cmd.Context(), done.Draft)
		}
		if err = show(a, view.Authored)(done, err); err == nil && done.Saved != nil && done.Saved.State == state.Installing {
			return exitFailure
		}
		return err
	}
	cmd.AddCommand(a.draftCommands()...)
	return cmd
}

func (a *app) draftCommands() []*cobra.Command {
	var key string
	rename := &cobra.Command{
		Use:     "rename DRAFT TITLE",
		Short:   "Give a draft another title",
		Example: `  fleet author rename 3f9c81d0 "Bug triage"`,
		Args:    arguments(2, 2),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.AgentDraft)(a.RenameDraft(args[0], args[1], key))
		},
	}
	remove := &cobra.Command{
		Use:     "delete DRAFT",
		Short:   "Delete a draft and its chat",
		Example: "  fleet author delete 3f9c81d0",
		Args:    arguments(1, 1),
		RunE:    func(_ *cobra.Command, args []string) error { return show(a, draftDeleted)(a.DeleteDraft(args[0], key)) },
	}
	keyFlag(rename, &key)
	keyFlag(remove, &key)
	return []*cobra.Command{{
		Use:     "list",
		Short:   "List your drafts",
		Example: "  fleet author list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.AgentDrafts)(a.AgentDrafts()) },
	}, rename, remove, {
		Use:     "library",
		Short:   "List the Definitions that --from takes",
		Example: "  fleet author library",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Library)(a.Library()) },
	}, {
		Use:     "schema",
		Short:   "Print the JSON Schema of a Definition",
		Example: "  fleet author schema",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := a.out.WriteString(definition.Schema)
			return err
		},
	}}
}

func draftDeleted(w io.Writer, d draft.Draft) { view.Printf(w, "Deleted the draft %s\n", d.ID) }
