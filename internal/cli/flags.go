package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/input"
)

// A span is a flag that takes seconds (540) or a duration (9m).
type span struct {
	value time.Duration
	given bool
}

func (s *span) Type() string { return "TIME" }

func (s *span) String() string {
	if !s.given {
		return ""
	}
	return s.value.String()
}

func (s *span) Set(text string) (err error) {
	s.value, err = home.ParseDuration(text)
	s.given = true
	return err
}

var errTimeoutNeedsWait = errors.New("--timeout needs --wait")

func timeoutFlag(cmd *cobra.Command) *span {
	var timeout span
	cmd.Flags().Var(&timeout, "timeout", "stop waiting, with exit code 2, after seconds (540) or a duration (9m)")
	return &timeout
}

// wait returns the context of a wait, which a signal or the timeout ends.
func (s *span) wait(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stopListening := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	if !s.given {
		return ctx, stopListening
	}
	ctx, cancel := context.WithTimeout(ctx, s.value)
	return ctx, func() { cancel(); stopListening() }
}

func keyFlag(cmd *cobra.Command, key *string) {
	cmd.Flags().StringVar(key, "key", "", "do nothing if this `KEY` was used before, so that a retry is safe")
}

func modelFlags(cmd *cobra.Command, model, effort *string) {
	cmd.Flags().StringVar(model, "model", "", "the `MODEL`, in the tool's words")
	cmd.Flags().StringVar(effort, "effort", "", "the reasoning `EFFORT`, in the tool's words")
}

// A textInput is text that is typed in a flag, read from a file, or piped in.
type textInput struct {
	cmd         *cobra.Command
	typed, file string
}

func bodyFlags(cmd *cobra.Command) *textInput {
	text := &textInput{cmd: cmd}
	cmd.Flags().StringVar(&text.typed, "body", "", "the `TEXT` (default: standard input)")
	cmd.Flags().StringVar(&text.file, "body-file", "", "read the text from `FILE`")
	return text
}

// read refuses an empty standard input unless it is optional: an agent's shell
// often has one, and a forgotten flag must not pass for empty text.
func (t *textInput) read(a *app, what string, limit int, optional bool) (string, error) {
	missing := fmt.Errorf("give %s with --body TEXT, --body-file FILE or a pipe", what)
	typed, inFile := t.cmd.Flags().Changed("body"), t.cmd.Flags().Changed("body-file")
	switch {
	case typed && inFile:
		return "", fmt.Errorf("give %s with --body or --body-file, not both", what)
	case typed:
		if t.typed == "-" {
			a.note(`the text is "-", as typed; for standard input, leave --body out`)
		}
		return t.typed, nil
	case inFile:
		return input.Text(a.stdin, t.file, what, limit)
	case isTerminal(a.stdin):
		return "", missing
	}
	hint := time.AfterFunc(3*time.Second, func() { a.note("waiting for " + what + " on standard input; --body gives it instead") })
	defer hint.Stop()
	text, err := input.Text(a.stdin, "-", what, limit)
	if err == nil && text == "" && !optional {
		return "", missing
	}
	return text, err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// required marks flags that must be given. Cobra's own complaint shows no usage.
func required(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if missing := slices.DeleteFunc(slices.Clone(names), cmd.Flags().Changed); len(missing) > 0 {
			return fmt.Errorf("give --%s; usage: %s %s", strings.Join(missing, " and --"), cmd.Parent().CommandPath(), cmd.Use)
		}
		return nil
	}
}
