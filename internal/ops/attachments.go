package ops

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/protocol"
)

func (s *Session) readAttachments(paths []string) (files []fleetfs.File, err error) {
	if err := protocol.CheckAttachmentCount(len(paths)); err != nil {
		return nil, err
	}
	for _, path := range paths {
		content, err := s.readAttachment(path)
		if err != nil {
			return nil, err
		}
		files = append(files, fleetfs.File{Name: filepath.Base(path), Content: content})
	}
	return files, nil
}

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
