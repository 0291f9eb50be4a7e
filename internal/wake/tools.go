package wake

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/protocol"
)

// ringTimeout ends a program that hangs while it sends a wake-up.
const ringTimeout = time.Minute

// WayOf returns how a tool's own conversations are woken, or "".
func WayOf(tool conversation.Tool) protocol.Wake {
	switch tool {
	case conversation.Claude:
		return protocol.WakeHook
	case conversation.Codex:
		return protocol.WakeQueue
	}
	return ""
}

// Await is the work of a tool's background hook, and lasts as long as the
// conversation. Codex is woken from here. Claude Code is woken by the hook's
// exit, so for it Await returns the text to exit with.
func Await(ctx context.Context, c conversation.Conversation, members []conversation.Member) (rewake string) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	texts := make(chan string, len(members))
	var wakers sync.WaitGroup
	for _, member := range members {
		w := &waker{agent: member.Agent, way: WayOf(member.Tie.Tool), duty: func() (bool, bool) { return duty(c, member) }}
		switch member.Tie.Tool {
		case conversation.Claude:
			w.ring = func(_ context.Context, text string) error {
				texts <- text
				stop()
				return nil
			}
		case conversation.Codex:
			w.ring = func(ctx context.Context, text string) error {
				return runRinger(ctx, func(ctx context.Context) *exec.Cmd {
					return proc.Unshim(exec.CommandContext(ctx, "codex", "queue", "--thread="+c.ID, "--message="+text))
				})
			}
		default:
			continue
		}
		if !Revive(member.Agent) {
			wakers.Go(func() { w.run(ctx) })
		}
	}
	wakers.Wait()
	close(texts)
	return <-texts
}

// duty ends a tool's waker when its conversation no longer has the name, or the
// user has chosen a command instead.
func duty(c conversation.Conversation, was conversation.Member) (onDuty, dismissed bool) {
	for _, member := range c.MembersOf(was.Agent.Fleet()) {
		if member.Tie.Name != was.Tie.Name || member.Tie.Ended || member.Moved() || member.Tie.Process != c.Process {
			continue
		}
		if c.Process.Gone() { // killed, with no chance to run its last hook
			_ = member.End()
			return false, true
		}
		_, overridden := CommandOf(member.Agent)
		return true, overridden || member.SignedOff()
	}
	return false, true
}

// runRinger returns an error that ends with what the program last said.
func runRinger(ctx context.Context, prepare func(context.Context) *exec.Cmd) error {
	ctx, cancel := context.WithTimeout(ctx, ringTimeout)
	defer cancel()
	output := proc.Tail{Size: 300}
	cmd := prepare(ctx)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	if err := cmd.Run(); err != nil && (cmd.ProcessState == nil || !cmd.ProcessState.Success()) {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(output.String()))
	}
	return nil
}
