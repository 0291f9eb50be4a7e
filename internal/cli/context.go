package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) contextCommand() *cobra.Command {
	list := &cobra.Command{
		Use:     "list",
		Short:   "List the context files",
		Example: "  fleet context list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.ContextFiles)(a.ListContext()) },
	}
	return parent(&cobra.Command{
		Use:     "context",
		Short:   "Share long material in files",
		Example: "  fleet context put --as api findings --body-file notes.md\n  fleet context get api--findings",
	}, a.contextPutCommand(), a.contextGetCommand(), list)
}

func (a *app) contextPutCommand() *cobra.Command {
	var in ops.PutContextInput
	cmd := &cobra.Command{
		Use:     "put TOPIC [FILE]",
		Short:   "Write your own file on a topic: context/NAME--TOPIC.md",
		Example: "  fleet context put --as api findings notes.md\n  go test ./... | fleet context put --as api test-run",
		Args:    arguments(1, 2),
	}
	body := bodyFlags(cmd)
	keyFlag(cmd, &in.Key)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		in.Topic = args[0]
		if len(args) == 2 {
			_ = cmd.Flags().Set("body-file", args[1]) // any text is a path
		}
		if in.Text, err = body.read(a, "the text", protocol.MaxAttachment, false); err != nil {
			return err
		}
		return show(a, view.Stored)(a.PutContext(in))
	}
	return cmd
}

func (a *app) contextGetCommand() *cobra.Command {
	var in ops.GetContextInput
	cmd := &cobra.Command{
		Use:               "get AUTHOR--TOPIC|PATH",
		Short:             "Print a context file or an attachment",
		Example:           "  fleet context get api--findings\n  fleet context get --wait --timeout 60 context/api--findings.md",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(a.completeContext),
	}
	raw := cmd.Flags().Bool("raw", false, "print its exact bytes, control characters too")
	cmd.Flags().BoolVar(&in.Wait, "wait", false, "wait for it to arrive")
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		in.Name, in.Wait = args[0], in.Wait || timeout.given
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		document, err := a.GetContext(ctx, in)
		if errors.Is(err, context.DeadlineExceeded) {
			a.note(in.Name + " has not arrived (timeout)")
		}
		if *raw {
			return show(a, func(w io.Writer, document ops.Document) { _, _ = w.Write(document.Raw) })(document, err)
		}
		return show(a, view.Document)(document, err)
	}
	return cmd
}
