// Package proctree starts a process so that it can be ended together with all
// that it starts, even after the starter itself was killed.
//
// No process id is ever stored, since the system reuses them. A tree is known
// by a random mark in the environment of its members.
package proctree

import (
	"cmp"
	"crypto/rand"
	"errors"
	"os/exec"
	"runtime"
	"sync"
	"time"
)

const patience = 30 * time.Second // for a process that is stuck in the kernel

// NewMark returns a mark for one tree.
func NewMark() string { return rand.Text() }

// variable has the mark in its name, so a tree within a tree carries both.
func variable(mark string) string { return "FLEET_TREE_" + mark + "=1" }

// Options adapt a start to a sandbox.
type Options struct {
	// Wrapped says that the command only watches over the real one, and would
	// kill it outright if it were asked to stop.
	Wrapped bool
	// OnThread runs first, on the thread that starts the command. Nothing else
	// runs on that thread afterwards.
	OnThread func() error
	// Spare leaves running whatever a command that exits has started, such as a server.
	Spare bool
}

// A Tree is a running command and its descendants.
type Tree struct {
	endOnce func() error
	done    chan struct{}
	err     error
}

// Start starts cmd. An empty mark makes a new one.
func Start(cmd *exec.Cmd, mark string, options Options) (*Tree, error) {
	if mark == "" {
		mark = NewMark()
	}
	cmd.Env = append(cmd.Environ(), variable(mark))
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = 2 * time.Second // a process that was left behind may hold its output open
	}
	tree := &Tree{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux ties a child's life to the thread that started it.
		runtime.LockOSThread()
		end, err := startOnThread(cmd, mark, options)
		tree.endOnce = sync.OnceValue(end)
		started <- err
		if err != nil {
			return
		}
		if tree.err = cmd.Wait(); errors.Is(tree.err, exec.ErrWaitDelay) {
			tree.err = nil
		}
		if !options.Spare {
			tree.err = cmp.Or(tree.endOnce(), tree.err)
		}
		close(tree.done)
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return tree, nil
}

func startOnThread(cmd *exec.Cmd, mark string, options Options) (end func() error, err error) {
	if options.OnThread != nil {
		if err := options.OnThread(); err != nil {
			return nil, err
		}
	}
	return start(cmd, mark, options)
}

// Done closes once the command has exited and the rest of its tree was ended.
func (t *Tree) Done() <-chan struct{} { return t.done }

// Wait waits for [Tree.Done], and returns the error of [exec.Cmd.Wait].
func (t *Tree) Wait() error {
	<-t.done
	return t.err
}

// End asks every member to stop, kills those that do not, and returns when all
// are gone.
func (t *Tree) End() error {
	if err := t.endOnce(); err != nil {
		return err
	}
	<-t.done
	return nil
}
