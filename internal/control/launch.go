package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
)

const (
	patience  = time.Minute
	pollEvery = 2 * time.Millisecond
)

// Daemon returns a command that runs the fleetd beside this program.
func Daemon(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	path := filepath.Join(filepath.Dir(self), "fleetd")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("fleetd is not beside %s: install both with `go install ./cmd/...`", self)
	}
	cmd := exec.Command(path, args...)
	cmd.Env = os.Environ()
	if _, err := os.UserHomeDir(); err != nil { // Syncthing's library panics without one, but uses none
		cmd.Env = append(cmd.Env, "HOME="+os.DevNull, "USERPROFILE="+os.DevNull)
	}
	return cmd, nil
}

// Args returns the arguments with which fleetd runs a node.
func (o Options) Args() []string {
	args := []string{"run"}
	if o.Listen != "" {
		args = append(args, "--listen="+o.Listen)
	}
	if o.Internet != nil {
		args = append(args, "--internet="+strconv.FormatBool(*o.Internet))
	}
	return args
}

// Up starts the node in the background unless it is running, and returns when
// it is ready.
func (h Home) Up(ctx context.Context, options Options) (status Status, started bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the node did not get ready in %v: see %s", patience, h.LogFile()))
	defer cancel()
	var ended <-chan error
	for {
		if status, err = Configure.Call(ctx, h, options, nil); !errors.Is(err, ErrDown) {
			return status, started, cmp.Or(context.Cause(ctx), err)
		}
		if ended == nil && !h.Running() {
			if ended, err = h.start(options); err != nil {
				return Status{}, false, err
			}
			started = true
		}
		select {
		case err := <-ended:
			ended, started = nil, false
			if err != nil { // else another `up` won the race
				return Status{}, false, err
			}
		case <-ctx.Done():
			return Status{}, false, context.Cause(ctx)
		case <-time.After(pollEvery):
		}
	}
}

// start runs fleetd apart from this process. The channel gets what it said, if
// it fails.
func (h Home) start(options Options) (<-chan error, error) {
	cmd, err := Daemon(append(options.Args(), "--quiet")...)
	root, rootErr := home.Root()
	if err = cmp.Or(err, rootErr, h.Prepare()); err != nil {
		return nil, err
	}
	crashes, err := os.OpenFile(h.Path("logs", "fleetd.stderr"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer crashes.Close()
	earlier, _ := os.ReadFile(crashes.Name())
	cmd.Stderr, cmd.Dir, cmd.SysProcAttr = crashes, string(h), proc.Detached()
	cmd.Env = append(cmd.Env, "FLEET_HOME="+string(h), "FLEET_ROOT="+root) // they may have been relative
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		if said, _ := os.ReadFile(crashes.Name()); err != nil && len(said) > len(earlier) {
			err = errors.New(strings.TrimPrefix(strings.TrimSpace(string(said[len(earlier):])), "fleet: "))
		}
		ended <- err
	}()
	return ended, nil
}

// AwaitRunning waits for a node that something else is starting.
func (h Home) AwaitRunning(ctx context.Context) error {
	for began := time.Now(); !h.Running(); time.Sleep(pollEvery) {
		if ctx.Err() != nil || time.Since(began) > patience {
			return fmt.Errorf("the node has not started: see %s, or run `fleet up` to learn why", h.LogFile())
		}
	}
	return nil
}

// Down stops the node, waits until it has, and reports whether it was running.
func (h Home) Down(ctx context.Context) (stopped bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for asked := false; h.Running(); time.Sleep(pollEvery) {
		stopped = true
		if !asked {
			_, err := Stop.Call(ctx, h, Nothing{}, nil)
			asked = err == nil
			if errors.Is(err, os.ErrPermission) {
				return false, err
			}
		}
		if ctx.Err() != nil {
			return false, fmt.Errorf("the node, process %d, has not stopped: end it yourself, which loses nothing", h.ReadStatus().PID)
		}
	}
	return stopped, nil
}
