package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
)

// weighApprovals starts a command on its first good approval. One that stays
// wanting is rebuffed, so that the person is asked again.
func (s *Service) weighApprovals(ctx context.Context, l *ledger.Ledger, gate *state.Gate, chain vault.Chain) (waits bool, err error) {
	for _, id := range slices.Sorted(maps.Keys(gate.Approvals)) {
		why := judge(gate, gate.Approvals[id], l.Fleet.Topic(), chain, time.Now())
		if why == nil {
			var secrets map[string]string
			if secrets, why = s.secretsOf(l, gate); why == nil {
				return false, s.start(ctx, l, gate, secrets)
			}
		}
		if s.doubted[id].IsZero() {
			s.doubted[id] = time.Now()
		}
		if time.Since(s.doubted[id]) < patience && !errors.Is(why, errExpired) {
			waits = true
			continue
		}
		delete(s.doubted, id)
		if err := record(l, gate, state.Rebuff{Approval: id, Why: why.Error()}); err != nil {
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
		return fmt.Errorf("its approval was not signed for this command by %s, the key that %s trusts: use that key, or pair %[2]s again",
			chain.Key().Fingerprint, gate.Machine)
	case approval.Expired(now):
		return errExpired
	}
	return nil
}

// start stores the nonce as used, says so, and only then runs the command.
func (s *Service) start(ctx context.Context, l *ledger.Ledger, gate *state.Gate, secrets map[string]string) error {
	used := s.usedFile(l, gate)
	if err := errors.Join(os.MkdirAll(filepath.Dir(used), 0o700), durable.Replace(used, nil, 0o600)); err != nil {
		return err
	}
	if err := record(l, gate, state.Execution{State: state.GateRunning}); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	s.running.Store(markOf(l, gate), stop)
	s.runs.Go(func() {
		defer stop(nil)
		defer s.running.Delete(markOf(l, gate))
		if err := record(l, gate, s.run(ctx, l, gate, secrets)); err != nil {
			s.log.Warn("cannot record how a gated command ended", "id", gate.ID, "error", err)
		}
	})
	return nil
}

func (s *Service) usedFile(l *ledger.Ledger, gate *state.Gate) string {
	return filepath.Join(s.home, "gates", "used-"+markOf(l, gate))
}
