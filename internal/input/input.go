// Package input reads the files and streams that a user names, each up to a limit.
package input

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// File reads a file that the caller named, which is to become what.
func File(path, what string, limit int) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return All(file, path, what, limit)
}

// open opens a file that the caller named. It may be a pipe, as in <(command),
// but opening one that has no writer would wait for ever.
func open(path string) (*os.File, error) {
	expanded, err := home.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(expanded); err != nil || info.Mode().Type() != os.ModeNamedPipe {
		return os.Open(expanded)
	}
	const patience = 2 * time.Second
	var file *os.File
	opened := make(chan error, 1)
	go func() {
		var err error
		file, err = os.Open(expanded)
		opened <- err
	}()
	select {
	case err := <-opened:
		return file, err
	case <-time.After(patience):
		return nil, fmt.Errorf("%s is a pipe that nothing writes to: start its writer first", path)
	}
}

// All reads a stream, and stops as soon as that passes the limit.
func All(source io.Reader, name, what string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(name, what, limit)
	}
	return data, err
}

func tooLarge(name, what string, limit int) error {
	return fmt.Errorf("%s is too large: %s is limited to %s", name, what, protocol.Size(limit))
}
