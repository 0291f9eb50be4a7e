package durable

import "github.com/gofrs/flock"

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
