package fleetfs

import (
	"context"
	"time"

	"github.com/fleetfs/fleet/internal/durable"

	"github.com/gofrs/flock"
)

// Occupy takes a post that one process at a time may hold for the agent, and
// shows the agent as listening, until leave is called or the process ends. It
// gives a holder that is on its way out a moment, then returns false.
func (a *Agent) Occupy(ctx context.Context, post, machine string) (leave func(), ok bool) {
	lock, err := a.postLock(post)
	if err != nil {
		return nil, false
	}
	moment, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if ok, _ = lock.TryLockContext(moment, 50*time.Millisecond); !ok {
		return nil, false
	}
	listener := a.listen(ctx, machine)
	return func() {
		listener.stop()
		_ = lock.Close()
	}, true
}

// Occupied reports whether some process holds one of the agent's posts.
func (a *Agent) Occupied(post string) bool {
	lock, err := a.postLock(post)
	return err == nil && durable.IsLocked(lock.Path())
}

func (a *Agent) postLock(post string) (*flock.Flock, error) {
	return a.fleet.lockFile(LocalDir + "/posts/" + a.name + "." + post)
}
