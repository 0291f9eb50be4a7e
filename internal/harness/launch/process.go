package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/proctree"
)

// A Process is a tool at work. A harness embeds it in its [harness.Run].
type Process struct {
	*harness.Feed
	Path string
	// Env may be changed until the start.
	Env confine.Env
	// Input goes to the tool, and Output comes from it.
	Input  *Outbox
	Output io.Reader

	tool   Tool
	spec   harness.Spec
	policy *confine.Policy
	login  *login
	tree   *proctree.Tree
	stderr tailBuffer
	done   chan struct{}

	mu      sync.Mutex
	ending  bool
	failure *harness.Failure
	calls   map[string]chan reply
	asks    map[string]func(harness.Answer) error
}

// Start starts the tool. The harness's read takes [Process.Output] to its end,
// while its greet opens the conversation. If that fails, nothing is left running.
func (p *Process) Start(ctx context.Context, args []string, read func(), greet func(context.Context) error) error {
	theirInput, input, inputErr := os.Pipe()
	output, theirOutput, outputErr := os.Pipe()
	err := errors.Join(inputErr, outputErr)
	if err == nil {
		cmd := p.command(args...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirInput, theirOutput, &p.stderr
		p.tree, err = p.policy.Start(cmd, p.spec.Mark)
	}
	_, _ = theirInput.Close(), theirOutput.Close()
	if err != nil {
		_, _ = input.Close(), output.Close()
		return harness.Failf(harness.Unusable, "%s did not start: %v", p.tool.Name, err)
	}
	p.Feed, p.Input, p.Output = harness.NewFeed(), newOutbox(input), output
	p.calls, p.asks = map[string]chan reply{}, map[string]func(harness.Answer) error{}
	go p.watch(output, read)

	const patience = 2 * time.Minute
	greeting, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer in %v", patience))
	defer cancel()
	if err = greet(greeting); err == nil {
		err = p.denyCodingTools()
	}
	if err != nil {
		return p.failedStart(ctx, err)
	}
	return nil
}

func (p *Process) failedStart(ctx context.Context, err error) error {
	discard(p)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure, classified := errors.AsType[*harness.Failure](err)
	if !classified {
		failure = cmp.Or(p.failure, harness.Failf(harness.AbnormalExit, "%s did not start: %v", p.tool.Name, err))
	}
	if failure.Cause == harness.AbnormalExit {
		return cmp.Or(p.tooOld(ctx), error(failure))
	}
	return failure
}

func (p *Process) watch(output *os.File, read func()) {
	var helpers sync.WaitGroup
	helpers.Go(func() {
		read()
		// A tool that has stopped talking is given a moment to exit by itself.
		select {
		case <-p.tree.Done():
		case <-time.After(2 * time.Second):
			_ = p.tree.End() // Wait returns the error
		}
	})
	if p.login != nil {
		helpers.Go(func() { p.login.follow(p.tree.Done()) })
	}
	exit := p.tree.Wait()
	_ = output.SetReadDeadline(time.Now().Add(5 * time.Second)) // in case a process escaped with the pipe
	helpers.Wait()
	_ = output.Close()
	p.Input.close()
	if exit == nil {
		exit = errors.New("exit status 0")
	}
	failure := harness.Failf(harness.AbnormalExit, "%s ended by itself (%v)", p.tool.Name, exit)
	if said := p.stderr.String(); said != "" {
		failure.Message += ": " + said
	}
	p.settle(failure)
	p.Close(p.failure)
	close(p.done)
}

// settle keeps the first reason for the run's end.
func (p *Process) settle(failure *harness.Failure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.ending {
		p.ending, p.failure = true, failure
	}
}

// Done closes when the run has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Stop implements [harness.Run].
func (p *Process) Stop() error {
	p.settle(nil)
	if err := p.tree.End(); err != nil {
		return err
	}
	<-p.done
	return nil
}

// Fail ends the run for a reason, without waiting.
func (p *Process) Fail(failure *harness.Failure) {
	p.settle(failure)
	go p.tree.End() //nolint:errcheck // Stop returns the same error
}

// FailForSubagents ends a run that could start agents outside the fleet's caps.
func (p *Process) FailForSubagents(evidence string) {
	p.Fail(harness.Failf(harness.Unusable, "%s still offers subagents (%s), which would escape the fleet's caps: remove the setting or wrapper that turns them on", p.tool.Name, evidence))
}
