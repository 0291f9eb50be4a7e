package lead

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// announce shows in the chat that something waits on the person.
func announce(l *ledger.Ledger, kind state.NeedKind, id, text string) error {
	return Notice(l, id, string(kind), text+"\n"+HowToAnswer(kind, id), id)
}

// Announced returns the text of a message from announce without the commands that
// settle it, and whether it is such a message.
func Announced(message *state.Message) (text string, ok bool) {
	if message.Voice != state.NoticeVoice {
		return message.Text, false
	}
	return strings.CutSuffix(message.Text, "\n"+HowToAnswer(state.NeedKind(message.Topic), message.Ref))
}

// AskToRun puts a command before the person. The same one, while it waits, is not
// put twice.
func AskToRun(l *ledger.Ledger, command state.Command) (gate *state.Gate, err error) {
	if err := cmp.Or(required("command", command.Line), required("directory", command.Dir), required("reason", command.Reason)); err != nil {
		return nil, err
	} else if !slices.Contains(state.Classes(), command.Class) {
		return nil, fmt.Errorf("the class must be one of %v", state.Classes())
	}
	for _, name := range slices.Concat(command.Secrets, command.SecretFiles) {
		secret := state.SecretOf(l.About(state.SecretSubject(name, command.Host)))
		if secret == nil || secret.Sealed == "" && secret.Wanted == "" {
			return nil, fmt.Errorf("%s has no secret %.60q: ask for it with request_secret first", command.Machine, name)
		}
	}
	err = l.Exclusively(func() error {
		office := Office(l)
		for _, earlier := range state.EachSubject(l.Entries(state.GatePrefix), state.GateOf) {
			same := command
			same.Nonce, same.Term, same.Reason = earlier.Nonce, earlier.Term, earlier.Reason
			repeats := reflect.DeepEqual(state.Encode(same), state.Encode(earlier.Command))
			if !earlier.Ended() && !office.Refuses(earlier.ID, earlier.Term) && repeats {
				gate = earlier
			}
		}
		if gate == nil {
			id := protocol.NewID()
			command.Nonce = rand.Text()
			if _, err := l.Write(ledger.Draft{Subject: state.GatePrefix + id, By: state.Lead, Payload: command, ID: id}); err != nil {
				return err
			}
			gate = state.GateOf(l.About(state.GatePrefix + id))
		}
		return announce(l, Approval, gate.ID, cmp.Or(command.Asker, "The lead")+" asks to run a command with your full rights:\n"+DescribeGate(gate))
	})
	return gate, err
}

// CheckSecretName explains why a name cannot be a secret's, if it cannot.
func CheckSecretName(name string) error {
	const letters, longest = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 64
	if name == "" || len(name) > longest || !strings.Contains(letters, name[:1]) || strings.Trim(name, letters+"0123456789_-") != "" {
		return fmt.Errorf("%.70q cannot name a secret: use a letter, then up to %d letters, digits, _ or -, as in STRIPE_KEY", name, longest-1)
	}
	return nil
}

// Sealed returns a machine's secret, still encrypted, or "" if it has none of that name.
func Sealed(l *ledger.Ledger, name, host string) string {
	if secret := state.SecretOf(l.About(state.SecretSubject(name, host))); secret != nil {
		return secret.Sealed
	}
	return ""
}

// StepSecret takes a machine's secret a step further: it asks for it, gives it or
// removes it.
func StepSecret(l *ledger.Ledger, by, key, name string, machine roster.Machine, step state.SecretStep) (secret *state.Secret, err error) {
	if err := CheckSecretName(name); err != nil {
		return nil, err
	} else if err := optional("reason", step.Wanted+step.Reason); err != nil {
		return nil, err
	}
	subject := state.SecretSubject(name, machine.Device)
	step.Name, step.Host, step.Machine, step.Revision = name, machine.Device, machine.Name, 1
	err = l.Exclusively(func() error {
		if secret = state.SecretOf(l.About(subject)); secret != nil {
			step.Revision, step.Answers = secret.Revision+1, secret.Wanted != ""
		}
		if !step.Answers || step.Wanted == "" {
			if _, err := l.Write(ledger.Draft{Subject: subject, By: by, Payload: step, ID: ledger.KeyID(by, key)}); err != nil {
				return err
			}
		}
		if secret = state.SecretOf(l.About(subject)); secret.Wanted == "" {
			return nil
		}
		return announce(l, Secret, secret.ID, "The secret "+describeSecret(secret.SecretStep)+"\nDo not type it in the chat.")
	})
	return secret, err
}

// Propose asks the person to confirm something that an operator wants to do.
func Propose(l *ledger.Ledger, proposal state.Proposal) (id string, err error) {
	err = l.Exclusively(func() error {
		office := Office(l)
		for _, earlier := range state.EachSubject(l.Entries(state.ProposalPrefix), state.ProposedOf) {
			if !earlier.Ended() && !office.Refuses(earlier.ID, earlier.Term) && earlier.Action == proposal.Action {
				id = earlier.ID
			}
		}
		if id == "" {
			id = protocol.NewID()
			if _, err := l.Write(ledger.Draft{Subject: state.ProposalPrefix + id, By: state.Lead, Payload: proposal, ID: id}); err != nil {
				return err
			}
		}
		return announce(l, Confirmation, id, proposal.Shown)
	})
	return id, err
}
