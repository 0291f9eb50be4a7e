package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
)

const keptOutput = 8 << 10

// A stoppedError ends a command that a person denies while it runs.
type stoppedError struct{ reason string }

func (e stoppedError) Error() string {
	return strings.TrimSuffix("the person stopped it, perhaps part-way: "+e.reason, ": ")
}

// secretsOf opens the secrets that a command names.
func (s *Service) secretsOf(l *ledger.Ledger, gate *state.Gate) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range slices.Concat(gate.Secrets, gate.SecretFiles) {
		sealed := lead.Sealed(l, name, s.device)
		if sealed == "" {
			return nil, fmt.Errorf("%s has no secret %s: run `fleet secret set %[2]s --on %[1]s`, and approve it again", gate.Machine, name)
		}
		var err error
		if values[name], err = vault.Unseal(s.home, sealed); err != nil {
			return nil, fmt.Errorf("%s cannot open the secret %s: set it again: %w", gate.Machine, name, err)
		}
	}
	return values, nil
}

// run runs a command with the user's full rights, and says how it ended.
func (s *Service) run(ctx context.Context, l *ledger.Ledger, gate *state.Gate, secrets map[string]string) state.Execution {
	settings, _ := home.Load() // a broken file leaves the defaults
	limit := settings.Duration(home.GateTimeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	files := filepath.Join(s.filesDir(), markOf(l, gate))
	defer os.RemoveAll(files)

	output := &proc.Tail{Size: 2 * keptOutput}
	cmd, err := command(gate, secrets, files)
	if err == nil {
		err = execute(limited, cmd, markOf(l, gate), output)
	}
	execution := state.Execution{State: state.GateFailed, Output: s.scrub(output.String())}
	switch stopped, byPerson := errors.AsType[stoppedError](context.Cause(ctx)); {
	case err == nil:
		execution.State, execution.Detail = state.GateSucceeded, "exit status 0"
	case byPerson:
		execution.State, execution.Detail = state.GateStopped, stopped.Error()
	case ctx.Err() != nil:
		execution.State, execution.Detail = state.GateUnknown, nodeStopped
	case limited.Err() != nil:
		execution.Detail = fmt.Sprintf("it was ended after %v (see the setting %s)", limit.Round(time.Millisecond), home.GateTimeout.Key)
	default:
		execution.Detail = s.scrub(err.Error())
	}
	return execution
}

// execute lets a server that the command starts live on, as it would in a terminal,
// and goes on reading what that prints. Only when ctx ends is everything ended.
func execute(ctx context.Context, cmd *exec.Cmd, mark string, output io.Writer) error {
	const lastWords = time.Second
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer reader.Close()
		_, _ = io.Copy(output, reader)
	}()
	cmd.Stdout, cmd.Stderr = writer, writer
	tree, err := proctree.Start(cmd, mark, proctree.Options{Spare: true})
	_ = writer.Close()
	if err != nil {
		return err
	}
	select {
	case <-tree.Done():
		err = tree.Wait()
	case <-ctx.Done():
		err = errors.Join(ctx.Err(), tree.End())
	}
	select {
	case <-drained:
	case <-time.After(lastWords):
	}
	return err
}

func command(gate *state.Gate, secrets map[string]string, files string) (cmd *exec.Cmd, err error) {
	cmd = proc.Command(gate.Line)
	if cmd.Dir, err = home.Abs(gate.Dir); err != nil {
		return nil, err
	} else if _, err := os.Stat(cmd.Dir); err != nil {
		return nil, fmt.Errorf("it did not start: %w", err)
	}
	// What the command prints goes to a model, so it gets no say as the person.
	cmd.Env = append(os.Environ(), conversation.SupervisedVariable+"=1")
	for _, name := range gate.Secrets {
		cmd.Env = append(cmd.Env, state.SecretVariable(name)+"="+secrets[name])
	}
	for _, name := range gate.SecretFiles {
		path := filepath.Join(files, name)
		err = errors.Join(err, cmp.Or(os.MkdirAll(files, 0o700), os.WriteFile(path, []byte(secrets[name]), 0o600)))
		cmd.Env = append(cmd.Env, state.SecretVariable(name)+"_FILE="+path)
	}
	return cmd, err
}

// scrub hides every secret of this machine's, as a command may print one that an
// earlier command saved. It works on what will be shown, so that no character
// which is dropped later can split a secret now.
func (s *Service) scrub(text string) string {
	var values []string
	for _, l := range s.hub.Ledgers() {
		for _, secret := range vault.Secrets(l, s.home) {
			values = append(values, secret.Value)
		}
	}
	printable := func(text string) string { return strings.ReplaceAll(strings.ToValidUTF8(text, ""), "\x00", "") }
	text = vault.NewScrubber(values).Scrub(printable(text))
	return printable(text[max(0, len(text)-keptOutput):])
}
