package fleetfs

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// collect maps items on every core, keeps their order, and drops those that
// convert turns down. A short list is not worth waking a thread for.
func collect[In, Out any](items []In, convert func(In) (Out, bool)) []Out {
	const itemsPerWorker = 64
	results, kept := make([]Out, len(items)), make([]bool, len(items))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
			results[i], kept[i] = convert(items[i])
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, len(items)/itemsPerWorker) {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	out := results[:0]
	for i := range results {
		if kept[i] {
			out = append(out, results[i])
		}
	}
	return out
}

func inParallel(count int, do func(i int) error) error {
	const flushesAtOnce = 16
	if count == 1 {
		return do(0) // with no thread to wake
	}
	var group errgroup.Group
	group.SetLimit(flushesAtOnce)
	for i := range count {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}
