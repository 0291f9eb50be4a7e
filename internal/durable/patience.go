package durable

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Windows refuses to move, replace or delete a file while most programs have it
// open, and to open one in the instant that it is moved. Another command, the
// sync engine and virus scanners all do so briefly, so each of these waits them out.

// Rename is [os.Root.Rename].
func Rename(root *os.Root, from, to string) error {
	return patiently(func() error { return root.Rename(from, to) })
}

// Remove is [os.Root.Remove].
func Remove(root *os.Root, name string) error {
	return patiently(func() error { return root.Remove(name) })
}

// Move is [os.Rename].
func Move(from, to string) error {
	return patiently(func() error { return os.Rename(from, to) })
}

// Read is [os.ReadFile], for a file that another process may be replacing.
func Read(path string) (data []byte, err error) {
	err = patiently(func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

func patiently(act func() error) error {
	const (
		patience                       = 3 * time.Second
		accessDenied, sharingViolation = syscall.Errno(5), syscall.Errno(32)
	)
	if runtime.GOOS != "windows" {
		return act()
	}
	for began, pause := time.Now(), time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if err := act(); !errors.Is(err, accessDenied) && !errors.Is(err, sharingViolation) || time.Since(began) > patience {
			return err
		}
		time.Sleep(pause)
	}
}
