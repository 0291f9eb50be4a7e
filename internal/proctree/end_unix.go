//go:build linux || darwin

package proctree

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/fleetfs/fleet/internal/proc"
)

const grace = 2 * time.Second // between SIGTERM and SIGKILL

// An identity tells a process from a later one with the same id.
type identity struct {
	pid     int
	started int64
}

type process struct {
	identity
	parent, session int
}

func inspect(pid int) (p process, alive bool) {
	found, alive := proc.Inspect(pid)
	return process{identity{found.ID.PID, found.ID.Started}, found.Parent, found.Session}, alive
}

func start(cmd *exec.Cmd, mark string, options Options) (end func() error, err error) {
	cmd.SysProcAttr = ownSession()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	root, _ := inspect(cmd.Process.Pid) // not yet waited for, so the id is still its own
	return func() error {
		return (&ending{mark: mark, known: map[identity]bool{root.identity: true}, asked: map[identity]bool{root.identity: options.Wrapped}}).run()
	}, nil
}

// End ends what is left of the tree with this mark, and nothing else.
func End(mark string) error {
	return (&ending{mark: mark, known: map[identity]bool{}, asked: map[identity]bool{}}).run()
}

type ending struct {
	mark string
	// known keeps a member whose only tie was a parent that has now ended.
	known map[identity]bool
	asked map[identity]bool
}

func (e *ending) run() error {
	began := time.Now()
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		members, err := e.members()
		if err != nil || len(members) == 0 {
			return err
		}
		waited := time.Since(began)
		if waited > patience {
			return fmt.Errorf("process %d was killed but has not ended", members[0].pid)
		}
		for _, member := range members {
			if waited > grace {
				member.signal(syscall.SIGKILL)
			} else if !e.asked[member.identity] {
				e.asked[member.identity] = true
				member.signal(syscall.SIGTERM)
			}
		}
		time.Sleep(pause)
	}
}

// members returns the marked processes, their descendants and whatever shares
// a session with one. The root opens a session and none can be joined from
// outside, so that takes in no stranger.
func (e *ending) members() ([]process, error) {
	all, err := list()
	if err != nil {
		return nil, err
	}
	self, _ := inspect(os.Getpid())
	var members []process
	pids, sessions := map[int]bool{}, map[int]bool{}
	for first, grew := true, true; grew; first = false {
		grew = false
		for _, p := range all {
			if pids[p.pid] || p.pid == self.pid {
				continue
			}
			if e.known[p.identity] || pids[p.parent] || sessions[p.session] || first && hasVariable(p.pid, variable(e.mark)) {
				members, grew = append(members, p), true
				e.known[p.identity], pids[p.pid] = true, true
				sessions[p.session] = p.session > 0 && p.session != self.session
			}
		}
	}
	return members, nil
}

// signal takes hold of the process before it checks who that is. On Linux the
// handle stays with that process even if its id is reused.
func (p process) signal(signal syscall.Signal) {
	handle, err := os.FindProcess(p.pid)
	if err != nil {
		return
	}
	defer handle.Release() //nolint:errcheck // it cannot fail
	if now, alive := inspect(p.pid); alive && now.identity == p.identity {
		_ = handle.Signal(signal) // the next scan tells
	}
}
