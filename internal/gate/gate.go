// Package gate is the service of a node that runs the commands which a person
// has approved: each exactly as it was signed, and at most once.
package gate

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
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

// A Service runs this machine's gated commands, in every fleet.
type Service struct {
	hub          *ledger.Hub
	home, device string
	log          *slog.Logger

	runs     sync.WaitGroup
	running  sync.Map             // by mark, the func that stops each
	doubted  map[string]time.Time // by approval, since when it has been found wanting
	lastWarn string
}

// New returns the service of the machine with a home and a device id.
func New(hub *ledger.Hub, home, device string, log *slog.Logger) *Service {
	return &Service{hub: hub, home: home, device: device, log: log, doubted: map[string]time.Time{}}
}

func (*Service) String() string { return "gate" }

// Serve runs commands until ctx ends, which also ends them.
func (s *Service) Serve(ctx context.Context) error {
	defer s.runs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes := s.hub.Subscribe(state.GatePrefix)
	defer changes.Close()
	keyChanged := pace.NewCue()
	defer s.hub.Watch(vault.SharedDir(s.home), keyChanged.Give)()
	if err := os.RemoveAll(s.filesDir()); err != nil { // what a killed node left
		return err
	}
	for {
		wait := keyEvery
		changes.Take()
		if s.look(ctx) {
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
func (s *Service) look(ctx context.Context) (soon bool) {
	chain, err := vault.Trusted(s.home)
	for _, l := range s.hub.Ledgers() {
		for _, gate := range state.EachSubject(l.Entries(state.GatePrefix), state.GateOf) {
			running, _ := s.running.Load(markOf(l, gate))
			if stop, ok := running.(context.CancelCauseFunc); ok && gate.Denial != nil {
				stop(stoppedError{gate.Denial.Reason})
			} else if gate.Host == s.device && !ok && !gate.Ended() {
				waits, tendErr := s.tend(ctx, l, gate.ID, chain)
				soon, err = soon || waits, errors.Join(err, tendErr)
			}
		}
	}
	if !soon { // no approval is in doubt, whatever became of those that were
		clear(s.doubted)
	}
	if err != nil && err.Error() != s.lastWarn {
		s.lastWarn = err.Error()
		s.log.Warn("cannot tend the gated commands", "error", err)
	}
	return soon
}

func (s *Service) tend(ctx context.Context, l *ledger.Ledger, id string, chain vault.Chain) (waits bool, err error) {
	gate := state.GateOf(l.About(state.GatePrefix + id)) // a run may have ended meanwhile
	_, err = os.Stat(s.usedFile(l, gate))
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
	return s.weighApprovals(ctx, l, gate, chain)
}

const nodeStopped = "the node stopped while it ran, so it may have done all, part or none of its work; it will not run again"

func record(l *ledger.Ledger, gate *state.Gate, step state.Payload) error {
	_, err := l.Write(ledger.Draft{Subject: state.GatePrefix + gate.ID, By: state.ByNode, Payload: step})
	return err
}

// markOf comes from the nonce, which is signed, and not from the id, which is not.
func markOf(l *ledger.Ledger, gate *state.Gate) string {
	return protocol.DerivedID("gate", l.Fleet.Topic(), gate.Nonce)
}

func (s *Service) filesDir() string { return filepath.Join(s.home, "gates", "secrets") }
