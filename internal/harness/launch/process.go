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
	"github.com/fleetfs/fleet/internal/proc"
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
	stderr proc.Tail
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
