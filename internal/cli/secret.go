package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

func (a *app) secretCommand() *cobra.Command {
	var in ops.SecretInput
	set := &cobra.Command{
		Use: "set [NAME]", Short: "Seal a secret to the one machine that needs it; it is typed unseen, or piped in",
		Example: "  fleet secret set STRIPE_KEY\n  fleet secret set DEPLOY_KEY --on desktop < id_deploy",
		RunE: func(_ *cobra.Command, args []string) error {
			if in.Name = strings.Join(args, ""); len(args) > 1 || strings.Contains(in.Name, "=") { // and it is not repeated here
				return errors.New("a secret is never an argument: give only its name, then type it or pipe it in")
			}
			secret, err := a.FindSecret(in)
			if err != nil {
				return err
			}
			if isTerminal(a.stdin) {
				in.Value, err = a.hidden("secret", view.Line(fmt.Sprintf("%s, for %s", secret.Name, secret.Machine)))
			} else {
				in.Value, err = readText(a.stdin, "-", "a secret", ops.MaxSecret)
			}
			if err != nil {
				return err
			}
			return show(a, view.Secret)(a.SetSecret(in))
		},
	}
	remove := &cobra.Command{
		Use: "remove NAME", Short: "Keep a secret from any later command", Example: "  fleet secret remove STRIPE_KEY", Args: arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			in.Name = args[0]
			return show(a, view.Secret)(a.RemoveSecret(in))
		},
	}
	for _, cmd := range []*cobra.Command{set, remove} {
		cmd.Flags().StringVar(&in.On, "on", "", "the `MACHINE` (default: the one that wants or has it, else this one)")
		keyFlag(cmd, &in.Key)
	}
	return parent(&cobra.Command{Use: "secret", Short: "Give a gated command a secret that no agent sees", Example: "  fleet secret set STRIPE_KEY"}, set, remove,
		&cobra.Command{
			Use: "list", Short: "List the secrets that are set or wanted", Example: "  fleet secret list", Args: arguments(0, 0),
			RunE: func(*cobra.Command, []string) error { return show(a, view.Secrets)(a.Secrets()) },
		})
}

// hidden reads what a terminal must not show, or else the next line of the input.
func (a *app) hidden(what, prompt string) (text string, err error) {
	if isTerminal(a.stdin) {
		text, err = a.readUnseen(prompt + ": ")
	} else {
		text, err = a.nextLine()
	}
	if err == nil && text == "" {
		err = fmt.Errorf("no %s was given: type it at a terminal, or pipe it in as a line of standard input", what)
	}
	return text, err
}

// readUnseen takes a paste of several lines whole, so that none of it is left for
// the shell, and restores the terminal even after Ctrl+C.
func (a *app) readUnseen(prompt string) (string, error) {
	fd := int(a.stdin.(*os.File).Fd())
	was, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	const pasteOn, pasteOff, pasteStart, pasteEnd = "\x1b[?2004h", "\x1b[?2004l", "\x1b[200~", "\x1b[201~"
	view.Printf(a.stderr, "%s%s", pasteOn, prompt)
	defer view.Printf(a.stderr, "%s\n", pasteOff)
	defer func() { _ = term.Restore(fd, was) }()
	var typed []rune
	for input, pasting := bufio.NewReader(a.stdin), false; ; {
		r, _, err := input.ReadRune()
		switch {
		case err != nil || r == 3 || r == 4: // Ctrl+C, Ctrl+D
			return "", errors.New("interrupted")
		case (r == '\r' || r == '\n') && !pasting && input.Buffered() == 0:
			return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(typed)), nil
		case r == '\b' || r == 0x7f:
			typed = typed[:max(0, len(typed)-1)]
		case r == 21: // Ctrl+U
			typed = nil
		default:
			typed = append(typed, r)
		}
		if n := len(typed) - len(pasteStart); n >= 0 && (string(typed[n:]) == pasteStart || string(typed[n:]) == pasteEnd) {
			typed, pasting = typed[:n], string(typed[n:]) == pasteStart
		}
	}
}

// nextLine reads piped input, which may hold several answers.
func (a *app) nextLine() (string, error) {
	if a.piped == nil {
		text, err := readText(a.stdin, "-", "a list of answers", protocol.MaxHeader)
		if err != nil {
			return "", err
		}
		a.piped = strings.Split(text, "\n")
	}
	if len(a.piped) == 0 {
		return "", nil
	}
	line := a.piped[0]
	a.piped = a.piped[1:]
	return line, nil
}
