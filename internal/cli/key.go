package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/view"
)

type keyOptions struct {
	inAgent       bool
	agentKey      string
	replace, lost bool
}

func (a *app) keyCommand() *cobra.Command {
	var options keyOptions
	create := &cobra.Command{
		Use:     "create [SSH-KEY]",
		Short:   "Make the approval key, locked by a passphrase, or choose one that an ssh-agent holds",
		Args:    arguments(0, 1),
		Example: "  fleet key create\n  fleet key create --ssh-agent me@laptop --replace",
		RunE: func(_ *cobra.Command, args []string) error {
			options.agentKey = strings.Join(args, "")
			if len(args) > 0 && !options.inAgent {
				return errors.New("a key is named only with --ssh-agent; a passphrase is never an argument")
			}
			return a.createKey(options)
		},
	}
	create.Flags().BoolVar(&options.inAgent, "ssh-agent", false, "use the ssh-agent's only key, or the one with this fingerprint or comment")
	create.Flags().BoolVar(&options.replace, "replace", false, "replace the key, which takes the old one")
	create.Flags().BoolVar(&options.lost, "lost", false, "replace it without the old one; each other machine then has to pair again")
	create.MarkFlagsMutuallyExclusive("replace", "lost")
	return parent(&cobra.Command{
		Use:     "key",
		Short:   "The key with which you approve commands",
		Example: "  fleet key create",
	}, create, &cobra.Command{
		Use:     "show",
		Short:   "Show the key that this machine trusts",
		Example: "  fleet key show",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Key)(a.ApprovalKey()) },
	})
}

func (a *app) createKey(options keyOptions) error {
	if err := a.MayUseKeys(); err != nil {
		return err
	}
	creation := keyring.Creation{AgentKey: options.agentKey, Replace: options.replace, Lost: options.lost}
	old, err := a.ApprovalKey()
	switch {
	case old.Fingerprint != "" && !options.replace && !options.lost:
		return errors.New("there is an approval key already: replace it with `fleet key create --replace`")
	case old.Fingerprint != "" && !old.InAgent && options.replace:
		creation.Old, err = a.hidden("passphrase of the old key", "The old key's passphrase")
	}
	if err == nil && !options.inAgent {
		creation.Passphrase, err = a.newPassphrase()
	}
	if err != nil {
		return err
	}
	return show(a, view.Key)(a.CreateKey(creation))
}

func (a *app) newPassphrase() (string, error) {
	passphrase, err := a.hidden("passphrase", "A passphrase for the approval key")
	if err != nil || !isTerminal(a.stdin) {
		return passphrase, err
	}
	if again, err := a.hidden("passphrase", "Once more"); err != nil || again != passphrase {
		return "", errors.New("the two differ, so no key was made")
	}
	return passphrase, nil
}

func (a *app) offerKey() error {
	if key, err := a.ApprovalKey(); err != nil || key.Fingerprint != "" {
		return nil //nolint:nilerr // the lead has started, and `fleet key show` says what is wrong
	}
	const offer = "There is no approval key, so you cannot approve the commands that the lead asks to run. Create one now? [Y/n] "
	if a.json || !isTerminal(a.stdin) || !a.agrees(offer) {
		a.note("to approve gated commands, you will need `fleet key create`")
		return nil
	}
	return a.createKey(keyOptions{})
}
