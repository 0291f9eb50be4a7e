package cli

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// longestChat is in bytes, as a file may spell the longest message.
const longestChat = (utf8.UTFMax + 1) * lead.MaxMessage

func (a *app) chatCommand() *cobra.Command {
	var in ops.ChatInput
	var history ops.ChatHistoryInput
	cmd := &cobra.Command{
		Use:   "chat [TEXT...]",
		Short: "Tell the lead what you want; with no text, talk with it",
		Args:  arguments(0, -1),
		Example: `  fleet chat "add CSV export"
  fleet chat "make it look like this" --attach mockup.png --wait
  cat spec.md | fleet chat -
  fleet chat --from ci "the nightly build failed"`,
	}
	flags := cmd.Flags()
	flags.BoolVar(&in.Now, "now", false, "if it is working, cut short what it is doing")
	flags.StringArrayVar(&in.Files, "attach", nil, "attach a `FILE`")
	flags.StringVar(&in.From, "from", "", "speak as the integration `NAME`; that is input, and never your answer")
	wait := flags.Bool("wait", false, "print the lead's reply")
	onlyHistory := flags.Bool("history", false, "print the latest messages, and leave")
	flags.IntVar(&history.Last, "last", 20, "how many messages of history, `N`; -1 for all")
	keyFlag(cmd, &in.Key)
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		speaks := len(args) > 0 || len(in.Files) > 0
		switch {
		case *onlyHistory && speaks:
			return errors.New("--history sends nothing: leave it out, or the message")
		case *onlyHistory || !speaks && a.json:
			return show(a, view.Chat)(a.ChatHistory(history))
		case !speaks:
			ctx, cancel := timeout.wait(cmd)
			defer cancel()
			return a.converse(ctx, in, history)
		case timeout.given && !*wait:
			return errTimeoutNeedsWait
		case len(args) == 1 && args[0] == "-":
			in.Text, err = input.Text(a.stdin, "-", "a message", longestChat)
		default:
			in.Text = strings.Join(args, " ")
		}
		if err != nil {
			return err
		}
		sent, err := a.Chat(in)
		if err != nil || !*wait {
			return show(a, view.Said)(sent, err)
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		return show(a, view.Chat)(a.AwaitReply(ctx, sent))
	}
	return cmd
}
