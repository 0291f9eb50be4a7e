// Package gate is the service of a node that runs the commands which a person
// has approved: each exactly as it was signed, and at most once.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
	"github.com/fleetfs/fleet/protocol"
)

const (
	// patience is how long an approval waits for a key or a secret that it has overtaken.
	patience = 5 * time.Second
	// keyEvery is how often a new approval key is looked for, if no event tells of it.
	keyEvery = 30 * time.Second
)

// A Keeper runs this machine's gated commands, in every fleet.
type Keeper struct {
	hub          *ledger.Hub
	home, device string
	log          *slog.Logger

	runs     sync.WaitGroup
	running  sync.Map             // by mark, the func that stops each
	doubted  map[string]time.Time // by approval, since when it has been found wanting
	lastWarn string
}

// New returns the keeper of the machine with a home and a device id.
func New(hub *ledger.Hub, home, device string, log *slog.Logger) *Keeper {
	return &Keeper{hub: hub, home: home, device: device, log: log, doubted: map[string]time.Time{}}
}

func (*Keeper) String() string { return "gate" }

// Serve runs commands until ctx ends, which also ends them.
func (k *Keeper) Serve(ctx context.Context) error {
	defer k.runs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := k.hub.Subscribe(state.GatePrefix)
	defer changes.Close()
	keyChanged := make(chan struct{}, 1)
	defer k.hub.Watch(vault.SharedDir(k.home), func() {
		select {
		case keyChanged <- struct{}{}:
		default:
		}
	})()
	if err := os.RemoveAll(k.filesDir()); err != nil { // what a killed node left
		return err
	}
	for {
		wait := keyEvery
		if changes.Take(); k.look(ctx) {
			wait = patience / 20
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changes.Ready:
		case <-keyChanged:
		case <-time.After(wait):
		}
	}
}

// look deals with every command of this machine's, and reports whether one waits
// for something that is on its way. It also pins a key as soon as there is one.
func (k *Keeper) look(ctx context.Context) (soon bool) {
	chain, err := vault.Trusted(k.home)
	for _, l := range k.hub.Ledgers() {
		for _, gate := range state.EachSubject(l.Entries(state.GatePrefix), state.GateOf) {
			running, _ := k.running.Load(markOf(l, gate))
			if stop, ok := running.(context.CancelCauseFunc); ok && gate.Denial != nil {
				stop(stoppedError{gate.Denial.Reason})
			} else if gate.Host == k.device && !ok && !gate.Ended() {
				waits, tendErr := k.tend(ctx, l, gate.ID, chain)
				soon, err = soon || waits, errors.Join(err, tendErr)
			}
		}
	}
	if err != nil && err.Error() != k.lastWarn {
		k.lastWarn = err.Error()
		k.log.Warn("cannot tend the gated commands", "error", err)
	}
	return soon
}

func (k *Keeper) tend(ctx context.Context, l *ledger.Ledger, id string, chain vault.Chain) (waits bool, err error) {
	gate := state.GateOf(l.About(state.GatePrefix + id)) // a run may have ended meanwhile
	_, err = os.Stat(k.usedFile(l, gate))
	switch {
	case gate.Ended():
		return false, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return false, err
	case gate.State == state.GateRunning:
		// Nothing of it may act after a person has looked at what it did.
		err = proctree.End(markOf(l, gate))
		return false, errors.Join(err, record(l, gate, state.Execution{State: state.GateUnknown, Detail: nodeStopped}))
	case err == nil: // a replay, or a crash in the instant before the start
		return false, record(l, gate, state.Execution{State: state.GateRefused, Detail: "its approval had been used, so it did not run"})
	case gate.State == state.GateDenied:
		return false, record(l, gate, gate.Execution)
	case lead.Office(l).Refuses(gate.ID, gate.Term):
		return false, record(l, gate, state.Execution{State: state.GateRefused, Detail: state.StaleLead})
	}
	for _, id := range slices.Sorted(maps.Keys(gate.Approvals)) {
		why := judge(gate, gate.Approvals[id], l.Fleet.Topic(), chain, time.Now())
		if why == nil {
			var secrets map[string]string
			if secrets, why = k.secretsOf(l, gate); why == nil {
				return false, k.start(ctx, l, gate, secrets)
			}
		}
		if k.doubted[id].IsZero() {
			k.doubted[id] = time.Now()
		}
		if time.Since(k.doubted[id]) < patience && !errors.Is(why, errExpired) {
			waits = true
			continue
		}
		delete(k.doubted, id)
		if _, err := l.Write(ledger.Draft{Subject: state.GatePrefix + gate.ID, By: state.ByNode, Payload: state.Rebuff{Approval: id, Why: why.Error()}}); err != nil {
			return false, err
		}
	}
	return waits, nil
}

var errExpired = errors.New("its approval expired before its machine could act: approve it again")

// judge says why an approval does not let a command run, if it does not.
func judge(gate *state.Gate, approval state.Approval, fleet string, chain vault.Chain, now time.Time) error {
	switch {
	case len(chain) == 0:
		return fmt.Errorf("%s knows of no approval key: approve it again once that has synced", gate.Machine)
	case !chain.Verify(gate.Statement(fleet, approval.Expires), approval.Signature):
		return fmt.Errorf("its approval was not signed for this command by %s, the key that %s trusts: use that key, or pair %[2]s again", chain.Key().Fingerprint, gate.Machine)
	case approval.Expired(now):
		return errExpired
	}
	return nil
}

// start stores the nonce as used, says so, and only then runs the command.
func (k *Keeper) start(ctx context.Context, l *ledger.Ledger, gate *state.Gate, secrets map[string]string) error {
	used := k.usedFile(l, gate)
	if err := errors.Join(os.MkdirAll(filepath.Dir(used), 0o700), durable.Replace(used, nil, 0o600)); err != nil {
		return err
	}
	if err := record(l, gate, state.Execution{State: state.GateRunning}); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	k.running.Store(markOf(l, gate), stop)
	k.runs.Go(func() {
		defer stop(nil)
		defer k.running.Delete(markOf(l, gate))
		if err := record(l, gate, k.run(ctx, l, gate, secrets)); err != nil {
			k.log.Warn("cannot record how a gated command ended", "id", gate.ID, "error", err)
		}
	})
	return nil
}

const nodeStopped = "the node stopped while it ran, so it may have done all, part or none of its work; it will not run again"

func record(l *ledger.Ledger, gate *state.Gate, execution state.Execution) error {
	_, err := l.Write(ledger.Draft{Subject: state.GatePrefix + gate.ID, By: state.ByNode, Payload: execution})
	return err
}

// markOf comes from the nonce, which is signed, and not from the id, which is not.
func markOf(l *ledger.Ledger, gate *state.Gate) string {
	return protocol.DerivedID("gate", l.Fleet.Topic(), gate.Nonce)
}

func (k *Keeper) usedFile(l *ledger.Ledger, gate *state.Gate) string {
	return filepath.Join(k.home, "gates", "used-"+markOf(l, gate))
}

func (k *Keeper) filesDir() string { return filepath.Join(k.home, "gates", "secrets") }
