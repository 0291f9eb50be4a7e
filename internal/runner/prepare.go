package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/state"
)

// prepare builds the worktree and runs its set-up command. It returns where,
// and in what confinement, the tool is to run.
func (s *site) prepare(ctx context.Context, settings home.Settings, share int, tell func(any)) (spec harness.Spec, err error) {
	spec = harness.Spec{Mark: s.task.Attempt, Dir: s.tree.Path, State: s.files.Path(stateDir), Env: s.environment(share)}
	confined := make(chan error, 1)
	go func() {
		var err error
		spec.Confine, err = s.policy(ctx, settings)
		confined <- err
	}()
	result, err := s.buildOrMakeDir(ctx)
	if err == nil {
		tell(result)
	}
	if err = errors.Join(err, <-confined, os.MkdirAll(spec.State, 0o700), os.MkdirAll(s.temp(), 0o700)); err != nil {
		return spec, err
	}
	if s.repo.Setup == "" || s.task.Spawn.Kind != state.Write || s.marked(setUpMark) {
		return spec, nil
	}
	if err := s.setUp(ctx, settings, spec); err != nil {
		return spec, err
	}
	return spec, s.mark(setUpMark)
}

func (s *site) policy(ctx context.Context, settings home.Settings) (*confine.Policy, error) {
	cache := ""
	if s.task.Spawn.Kind == state.Write {
		cache = filepath.Join(s.home, "cache", "writers", s.repo.Name)
	}
	policy, err := confine.For(ctx, settings, s.repo)
	// The fleet is read-only: mail and claims go through the node, which writes only in the agent's own name.
	fleet := s.ledger.Fleet
	return policy.At(s.tree.Path, s.temp(), cache).Reading(s.tree.Store, fleet.Dir()).Hiding(fleet.Path(fleetfs.SigningDir)), err
}

func (s *site) setUp(ctx context.Context, settings home.Settings, spec harness.Spec) error {
	limit := settings.Duration(home.AgentStall)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd, output := proc.Command(s.repo.Setup), &proc.Tail{Size: 4 << 10}
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = spec.Dir, spec.Env, output, output
	err := spec.Confine.Run(ctx, cmd, spec.Mark)
	s.transcript.write("setup", s.repo.Setup+"\n"+output.String())
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("it ran for over %v", limit)
	}
	if err != nil {
		return fmt.Errorf("the set-up command of %s failed: %w\n%s", s.repo.Name, err, output)
	}
	return nil
}
