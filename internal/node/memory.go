package node

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryReleaser gives memory back when a spell of work has ended. Left alone, the
// runtime would hold it for many minutes.
type memoryReleaser struct{}

func (memoryReleaser) Serve(ctx context.Context) error {
	const quiet, worthwhile = 2 << 20, 16 << 20 // bytes allocated
	ticker := time.NewTicker(10 * time.Second)
	defer ticker.Stop()
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for atLastTick, atLastRelease := uint64(0), uint64(0); ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
		metrics.Read(allocated)
		total := allocated[0].Value.Uint64()
		if total-atLastTick < quiet && total-atLastRelease > worthwhile {
			debug.FreeOSMemory()
			atLastRelease = total
		}
		atLastTick = total
	}
}

func (memoryReleaser) String() string { return "memory" }
