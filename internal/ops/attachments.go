package ops

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/protocol"
)

func (s *Session) readAttachment(path string) ([]byte, error) {
	const what = "an attachment"
	if !s.LocalFilesOnly {
		return input.File(path, what, protocol.MaxAttachment)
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
	return input.All(file, path, what, protocol.MaxAttachment)
}

func (s *Session) workDir() (string, error) {
	if s.Supervised != nil {
		return s.Supervised.Worktree, nil
	}
	return os.Getwd()
}
