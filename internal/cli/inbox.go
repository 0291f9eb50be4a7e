package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) inboxCommand() *cobra.Command {
	var in ops.InboxInput
	var brief bool
	cmd := &cobra.Command{
		Use:     "inbox",
		Short:   "Show your unread mail, oldest first",
		Example: "  fleet inbox --as api\n  fleet inbox --as api --brief --type task --limit 20",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if brief {
				return show(a, view.BriefInbox)(a.Inbox(in))
			}
			return show(a, view.Inbox)(a.Inbox(in))
		},
	}
	cmd.Flags().BoolVar(&brief, "brief", false, "one line for each message")
	cmd.Flags().BoolVar(&in.Open, "open", false, "instead, the tasks and questions that you have not answered, done or not")
	cmd.Flags().IntVar(&in.Limit, "limit", 0, "only the oldest `N`")
	cmd.Flags().StringVar(&in.From, "from", "", "only from the agent `NAME`")
	cmd.Flags().StringVar((*string)(&in.Type), "type", "", "only of this `TYPE`")
	cmd.Flags().StringVar((*string)(&in.Priority), "priority", "", "only of this `PRIORITY`")
	completeFlag(cmd, "from", a.completeAgents)
	completeFlag(cmd, "type", wordsOf(protocol.Types))
	completeFlag(cmd, "priority", wordsOf(protocol.Priorities))
	return cmd
}

func (a *app) readCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "read ID",
		Short:             "Show one message; any unique prefix of its id will do",
		Example:           "  fleet read --as api 3f9c",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(a.completeIDs),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, view.WholeLetters)(a.Read(ops.Ref{ID: args[0]}))
		},
	}
}

func (a *app) doneCommand() *cobra.Command {
	var in ops.DoneInput
	cmd := &cobra.Command{
		Use:               "done ID...|--all",
		Short:             "Mark messages as handled",
		Example:           "  fleet done --as api 3f9c\n  fleet done --as api --all && fleet watch --as api --once",
		ValidArgsFunction: complete(a.completeIDs),
		RunE: func(_ *cobra.Command, args []string) error {
			in.IDs = args
			return show(a, view.Handled)(a.Done(in))
		},
	}
	cmd.Flags().BoolVar(&in.All, "all", false, "every message that inbox or read has shown you")
	keyFlag(cmd, &in.Key)
	return cmd
}
