package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) sendCommand() *cobra.Command {
	var in ops.SendInput
	cmd := &cobra.Command{
		Use:   "send --to A,B|all --subject TEXT",
		Short: "Send a message",
		Example: `  fleet send --as orch --to api --type task --subject "Add refunds" --body "Done = tests pass"
  git diff | fleet send --as api --to orch --type question --subject "Is this right?" --wait --timeout 9m`,
		Args: arguments(0, 0),
	}
	cmd.Flags().StringArrayVar(&in.To, "to", nil, "the recipients' `NAMES`, with commas between, or all")
	cmd.Flags().StringVar(&in.Subject, "subject", "", "one line of `TEXT`")
	cmd.Flags().StringVar(&in.ReplyTo, "reply-to", "", "the `ID` of the message that this answers")
	required(cmd, "to", "subject")
	completeFlag(cmd, "to", a.completeRecipients)
	completeFlag(cmd, "reply-to", a.completeIDs)
	return a.sending(cmd, &in.Content, func([]string) (fleetfs.Sent, error) { return a.Send(in) })
}

func (a *app) replyCommand() *cobra.Command {
	var in ops.ReplyInput
	cmd := &cobra.Command{
		Use:               "reply ID",
		Short:             "Answer a message; with --type note, report progress and leave it open",
		Example:           `  fleet reply --as api 3f9c --body "Merged in 9c1e2ab"`,
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(a.completeIDs),
	}
	cmd.Flags().StringVar(&in.Subject, "subject", "", "one line of `TEXT` (default: Re: and the message's)")
	return a.sending(cmd, &in.Content, func(args []string) (fleetfs.Sent, error) {
		in.ID = args[0]
		return a.Reply(in)
	})
}

// sending gives a command what send and reply share.
func (a *app) sending(cmd *cobra.Command, content *ops.Content, send func(args []string) (fleetfs.Sent, error)) *cobra.Command {
	body := bodyFlags(cmd)
	cmd.Flags().StringVar((*string)(&content.Type), "type", "", "the `TYPE`: task, question, reply, handoff or note")
	cmd.Flags().StringVar((*string)(&content.Priority), "priority", "", "the `PRIORITY`: low, normal or urgent")
	cmd.Flags().StringArrayVar(&content.Attach, "attach", nil, "store `FILE` in context/ and name it in the message; can be repeated")
	keyFlag(cmd, &content.Key)
	wait := cmd.Flags().Bool("wait", false, "wait for each recipient's reply, and print it")
	timeout := timeoutFlag(cmd)
	completeFlag(cmd, "type", wordsOf(protocol.Types))
	completeFlag(cmd, "priority", wordsOf(protocol.Priorities))
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if timeout.given && !*wait {
			return errTimeoutNeedsWait
		}
		content.Body, err = body.read(a, "the body", protocol.MaxBody, cmd.Flags().Changed("subject") || len(content.Attach) > 0)
		if err != nil {
			return err
		}
		sent, err := send(args)
		if err != nil || !*wait {
			return show(a, view.Sent)(sent, err)
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		return a.awaitReplies(ctx, sent)
	}
	return cmd
}

type exchange struct {
	fleetfs.Sent
	Replies []ops.Letter `json:"replies"`
}

// awaitReplies prints the id at once, as the wait may be killed. JSON is one
// value, so it comes at the end, however the wait ends.
func (a *app) awaitReplies(ctx context.Context, sent fleetfs.Sent) error {
	if !a.json {
		if err := show(a, view.Sent)(sent, nil); err != nil {
			return err
		}
	}
	replies, waitErr := a.AwaitReplies(ctx, sent)
	if err := show(a, func(w io.Writer, e exchange) { view.Letters(w, e.Replies) })(exchange{sent, replies}, nil); err != nil {
		return err
	}
	return waitErr
}
