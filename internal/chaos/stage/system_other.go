//go:build !linux

package stage

import (
	"errors"
	"os/exec"
)

var errNotLinux = errors.New("a chaos run needs the namespaces of Linux")

// Enclose does nothing here, and Init says so.
func Enclose(*exec.Cmd) {}

// Init fails.
func Init(*exec.Cmd) (int, error) { return 0, errNotLinux }

type network chan func()

func newNetwork() (network, error)    { return nil, errNotLinux }
func mountDisk(string, int64) error   { return errNotLinux }
func resizeDisk(string, int64) error  { return errNotLinux }
func usedSpace(string) (int64, error) { return 0, errNotLinux }
