package node

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/mesh"
)

func lockHome(ctx context.Context, home control.Home) (*flock.Flock, error) {
	if err := home.Prepare(); err != nil {
		return nil, err
	}
	// A command that looks whether the node runs holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := flock.New(home.LockFile())
	_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrRunning
	}
	return lock, err
}

// Enrol makes this machine's keys, and starts nothing.
func Enrol(ctx context.Context) error {
	home, err := control.FindHome()
	if err != nil {
		return err
	}
	lock, err := lockHome(ctx, home)
	if err != nil {
		return err
	}
	defer lock.Close()
	return mesh.Enrol(home)
}

// stopIfEvicted stops a node whose lock file is deleted, as with its home. No
// command could find that node again, and a second one could start.
func stopIfEvicted(ctx context.Context, lock *flock.Flock, stop func()) {
	held, err := lock.Stat()
	for err == nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
		if found, err := os.Stat(lock.Path()); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(found, held) {
			stop()
		}
	}
}
