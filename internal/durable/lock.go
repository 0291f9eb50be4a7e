package durable

import (
	"os"

	"github.com/gofrs/flock"
)

// Locked runs change while no other call for the same path does, in any process.
// The lock is a file beside the path.
func Locked(path string, change func() error) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return change()
}

// IsLocked reports whether some process holds a lock file. It only reads, so it
// works in a sandbox.
func IsLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}
