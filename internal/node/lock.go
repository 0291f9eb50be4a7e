package node

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/mesh"
	"github.com/fleetfs/fleet/internal/pace"
)

func lockHome(ctx context.Context) (control.Home, *flock.Flock, error) {
	home, err := control.FindHome()
	if err == nil {
		err = home.Prepare()
	}
	if err != nil {
		return home, nil, err
	}
	// A command that looks whether the node runs holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := flock.New(home.LockFile())
	if _, err = lock.TryLockContext(ctx, 2*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		err = ErrRunning
	}
	return home, lock, err
}

// Enrol makes this machine's keys, and starts nothing.
func Enrol(ctx context.Context) error {
	home, lock, err := lockHome(ctx)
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
	for err == nil && pace.Sleep(ctx, 2*time.Second) {
		if found, err := os.Stat(lock.Path()); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(found, held) {
			stop()
		}
	}
}
