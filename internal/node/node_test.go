package node

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"

	"github.com/thejerf/suture/v4"

	"github.com/fleetfs/fleet/internal/testbin"
)

// A flaky service fails in each of its ways once, and then runs.
type flaky struct {
	failures []func() error
	starts   atomic.Int32
}

func (f *flaky) Serve(ctx context.Context) error {
	if start := int(f.starts.Add(1)); start <= len(f.failures) {
		return f.failures[start-1]()
	}
	<-ctx.Done()
	return ctx.Err()
}

func (*flaky) String() string { return "flaky" }

func TestAFailedServiceRestartsAlone(t *testing.T) {
	steady, failing := &flaky{}, &flaky{failures: []func() error{
		func() error { panic("a bug") },
		func() error { return suture.ErrTerminateSupervisorTree },
		func() error { return context.Canceled },
		func() error { return nil },
	}}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- Supervise(ctx, slog.New(slog.DiscardHandler), steady, failing) }()
	testbin.Eventually(t, "the service runs", func() bool { return failing.starts.Load() == 5 })
	stop()
	if err := <-ended; err != nil || steady.starts.Load() != 1 {
		t.Errorf("the other service started %d times, and the node ended with %v", steady.starts.Load(), err)
	}
}
