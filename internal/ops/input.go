package ops

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// ReadFile reads a file that the caller named, which is to become what.
func ReadFile(path, what string, limit int) ([]byte, error) {
	expanded, err := home.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(expanded)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file, path, what, limit)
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
		return nil, fmt.Errorf("%s is too large: %s is limited to %s", name, what, protocol.Size(limit))
	}
	return data, err
}
