package wake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/protocol"
)

// serving reports whether a process is waiting to run the agent's wake command.
func serving(agent *fleetfs.Agent) bool { return agent.Occupied(string(protocol.WakeCommand)) }

// Revive starts the waker for the agent's wake command, if a restart of the
// machine has ended it. It reports whether the agent has such a command.
func Revive(agent *fleetfs.Agent) bool {
	command, set := CommandOf(agent)
	if set && !serving(agent) {
		_ = command.start() // `who` and `doctor` show a waker that is not running
	}
	return set
}

// start runs Serve in a process of its own, which outlives this one.
func (c Command) start() error {
	self, selfErr := os.Executable()
	dir, homeErr := home.Dir()
	if err := errors.Join(selfErr, homeErr); err != nil {
		return err
	}
	// The caller may be fleetd, which lies beside fleet.
	self = filepath.Join(filepath.Dir(self), strings.Replace(filepath.Base(self), "fleetd", "fleet", 1))
	cmd := exec.Command(self, "wake", "--foreground", "--as="+c.Name, "--dir="+c.Fleet)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, append(os.Environ(), "FLEET_HOME="+dir), proc.Detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// ReviveAll is Revive for every agent on this machine.
func ReviveAll() {
	for _, command := range Commands() {
		command.with(func(agent *fleetfs.Agent) { Revive(agent) })
	}
}

// Restart is a person's word: it lifts any pause and forgets any failure. It
// returns once the command's waker runs, or has stopped if there is no command.
func Restart(ctx context.Context, agent *fleetfs.Agent) error {
	if err := conversation.StateOf(agent).Update(func(state *conversation.State) error {
		state.Streak, state.Call, state.Restarted = 0, nil, time.Now()
		return nil
	}); err != nil {
		return err
	}
	wanted := Revive(agent)
	err := fleetfs.Until(ctx, 10*time.Millisecond, func() []string { return nil }, func(bool) (bool, error) {
		listening := agent.Fleet().Listening(home.Machine())[agent.Name()]
		return serving(agent) == wanted && (listening || !wanted), nil
	})
	if err != nil {
		return fmt.Errorf("the waker of %s does not respond; run it with --foreground to see why", agent.Name())
	}
	if wanted {
		return conversation.ShowWake(agent, protocol.WakeCommand)
	}
	return conversation.ShowWake(agent, "") // a tool's own waker puts its way back
}

// Check returns what keeps the command from waking its agent.
func (c Command) Check() (problems []fleetfs.Problem) {
	c.with(func(agent *fleetfs.Agent) {
		fix := "run `fleet wake --resume" + Flags(agent) + "`"
		if !serving(agent) {
			problems = append(problems, fleetfs.Problem{Path: c.Fleet, Cause: "nothing is waiting to run the wake command of " + c.Name, Fix: fix, Repair: c.start})
		}
		if call := conversation.StateOf(agent).Read().Call; call != nil && call.Failure != "" {
			problems = append(problems, fleetfs.Problem{Path: c.Fleet, Cause: "the wake command of " + c.Name + " failed: " + call.Failure, Fix: "correct it, then " + fix})
		}
	})
	return problems
}

// with does nothing if the agent or its fleet is gone.
func (c Command) with(do func(*fleetfs.Agent)) {
	fleet, err := fleetfs.Open(c.Fleet)
	if err != nil {
		return
	}
	defer fleet.Close()
	if agent, err := fleet.Agent(c.Name); err == nil {
		do(agent)
	}
}
