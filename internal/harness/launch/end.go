package launch

import (
	"errors"
	"os"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
)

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
	if said := Tail(p.stderr.String()); said != "" {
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
