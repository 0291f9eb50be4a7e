package ops

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// ReadFile reads a file that the caller named, which is to become what.
func ReadFile(path, what string, limit int) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, path, what, limit)
}

// Open opens a file that the caller named. It may be a pipe, as in <(command),
// but opening one that has no writer would wait for ever.
func Open(path string) (*os.File, error) {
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

func (s *Session) readAttachment(path string) ([]byte, error) {
	const what = "an attachment"
	if !s.LocalFilesOnly {
		return ReadFile(path, what, protocol.MaxAttachment)
	}
	here, err := s.workDir()
	if err != nil {
		return nil, err
	}
	relative := path
	if filepath.IsAbs(path) {
		relative, _ = filepath.Rel(here, path)
	}
	root, err := os.OpenRoot(here)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(relative); err != nil || !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file under %s, and only those can be attached here", path, here)
	}
	file, err := root.Open(relative)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, path, what, protocol.MaxAttachment)
}

// ReadAll stops as soon as the source passes the limit.
func ReadAll(source io.Reader, name, what string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(name, what, limit)
	}
	return data, err
}

// ReadText is ReadAll for text. The limit holds for the text once it is decoded,
// so that it does not depend on how the file was saved.
func ReadText(source io.Reader, name, what string, limit int) (string, error) {
	const widest = 4 // a line's end, as CRLF in UTF-16
	most := widest * (limit + 1)
	data, err := io.ReadAll(io.LimitReader(source, int64(most)))
	text := protocol.Text(data)
	if len(data) == most || len(text) > limit {
		return "", tooLarge(name, what, limit)
	}
	return text, err
}

func tooLarge(name, what string, limit int) error {
	return fmt.Errorf("%s is too large: %s is limited to %s", name, what, protocol.Size(limit))
}
