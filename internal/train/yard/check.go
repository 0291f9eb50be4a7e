package yard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/queue"
)

var errTimedOut = errors.New("timed out")

// Check runs the repository's set-up command, and then the check, in a clean
// worktree of the trial's commit. A nil policy runs them unconfined. From time to
// time it reports the output so far.
func (y *Yard) Check(ctx context.Context, trial train.Trial, policy *confine.Policy, report func(train.Result)) train.Result {
	s, err := y.take(ctx, trial.Settings.Slots)
	if err != nil {
		return train.Result{Err: err}
	}
	defer y.release(s)
	if err := y.prepare(ctx, s, trial.Commit); err != nil {
		return train.Result{Err: fmt.Errorf("cannot prepare a worktree for the check: %w", err)}
	}
	file, err := os.OpenFile(filepath.Join(y.dir, queue.LogsDir, trial.Commit), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return train.Result{Err: err}
	}
	defer file.Close()
	log := &output{file: file}
	policy = policy.At(s.tree(), s.temp(), filepath.Join(y.dir, "cache")).Reading(y.gitDir())
	ctx, cancel := context.WithTimeoutCause(ctx, trial.Settings.CheckTimeout, errTimedOut)
	defer cancel()
	defer log.follow(report)()
	cmds := []*exec.Cmd{proc.Command(y.repo.Setup), strictly(ctx, trial.Settings.Check)}
	for i, command := range []string{y.repo.Setup, trial.Settings.Check} {
		if command == "" {
			continue
		}
		_, _ = fmt.Fprintf(log, "$ %s\n", command)
		err := shell(ctx, s, policy, cmds[i], log)
		if errors.Is(err, errTimedOut) {
			err = fmt.Errorf("no end after %v", trial.Settings.CheckTimeout)
		} else if _, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || ctx.Err() != nil) {
			return train.Result{Err: fmt.Errorf("cannot run the check: %w", err)}
		}
		if err != nil {
			if len(command) <= 80 && !strings.Contains(command, "\n") {
				err = fmt.Errorf("`%s`: %w", command, err)
			}
			return train.Result{Outcome: plan.Red, Summary: err.Error(), Log: log.tail()}
		}
	}
	return train.Result{Outcome: plan.Green, Log: log.tail()}
}

func shell(ctx context.Context, s slot, policy *confine.Policy, cmd *exec.Cmd, log *output) error {
	mark := proctree.NewMark()
	if err := errors.Join(context.Cause(ctx), os.WriteFile(s.mark(), []byte(mark), 0o600)); err != nil {
		return err
	}
	defer os.Remove(s.mark())
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.tree(), log, log
	cmd.Env = append(cmd.Environ(), "CI=true", "TMPDIR="+s.temp())
	return policy.Run(ctx, cmd, mark)
}

// An output keeps the start of a check's output in a file, and the end in memory.
type output struct {
	mu      sync.Mutex
	file    *os.File
	written int
	end     []byte
}

func (o *output) Write(data []byte) (int, error) {
	const longestFile = 32 << 20
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.written < longestFile {
		_, _ = o.file.Write(data) // a full disk must not fail a change
		if o.written += len(data); o.written >= longestFile {
			_, _ = o.file.WriteString("\n[the rest of the output is left out]\n")
		}
	}
	if o.end = append(o.end, data...); len(o.end) > 4*train.FullLog {
		o.end = slices.Clone(o.end[len(o.end)-2*train.FullLog:])
	}
	return len(data), nil
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return train.LastLines(string(o.end), train.FullLog)
}

func (o *output) follow(report func(train.Result)) (stop func()) {
	ticker, stopped := time.NewTicker(2*time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				report(train.Result{Outcome: plan.Running, Log: o.tail()})
			}
		}
	}()
	return func() { ticker.Stop(); stopped <- struct{}{} }
}
