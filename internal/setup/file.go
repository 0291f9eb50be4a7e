package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/durable"
)

const (
	byteOrderMark = "\uFEFF"
	maxSettings   = 256 << 20 // Claude Code keeps history in one of them
)

var errNameTaken = errors.New("it has another MCP server named fleet: rename that one")

// A settingsFile is one of the user's files, and what fleet puts in it.
type settingsFile struct {
	path  string
	holds string // what fleet puts there, in words
	edits edits
	// noMark means that the tool ignores the file if it has a byte order mark.
	noMark bool
}

// edits work on a file's text, and leave the rest of it as it is.
type edits interface {
	install(text string) (string, error)
	// remove keeps what was in the file before fleet was.
	remove(text string, before receipt) (string, error)
	survey(text string) survey
}

// A survey is how much of fleet a file has.
type survey struct {
	present bool
	missing []string
	program string // the fleet binary that it names, if any
}

func (s *survey) note(present bool, what string) {
	if s.present = s.present || present; !present {
		s.missing = append(s.missing, what)
	}
}

// content is a file as it stands, or as it should.
type content struct {
	exists     bool
	mark, text string
}

func (f settingsFile) read() (content, error) {
	info, err := os.Stat(f.path)
	switch _, linkErr := os.Lstat(f.path); {
	case errors.Is(err, fs.ErrNotExist) && linkErr == nil:
		return content{}, errors.New("it is a link to a file that is missing")
	case errors.Is(err, fs.ErrNotExist):
		return content{}, nil
	case err != nil:
		return content{}, err
	case !info.Mode().IsRegular() || info.Size() > maxSettings:
		return content{}, errors.New("it is not a regular file of a sensible size")
	}
	data, err := os.ReadFile(f.path)
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	switch {
	case err != nil:
		return content{}, err
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		return content{}, errors.New("it is not UTF-8: save it as that")
	case marked && f.noMark:
		return content{}, errors.New("it starts with a byte order mark, for which the tool ignores the whole file: save it as plain UTF-8")
	case marked:
		return content{true, byteOrderMark, text}, nil
	}
	return content{exists: true, text: text}, nil
}

// readOnly is how a configuration manager says that a file is its own.
func (f settingsFile) readOnly() bool {
	info, err := os.Stat(f.path)
	return err == nil && info.Mode().Perm()&0o200 == 0
}

// replace writes the file, through a link and with its permissions, unless the
// tool has written it since it was read.
func (f settingsFile) replace(was, now content) error {
	if latest, err := f.read(); err != nil || latest != was {
		return errors.New("it changed while fleet was reading it: run this again")
	}
	if !now.exists {
		return os.Remove(f.path)
	}
	perm := fs.FileMode(0o600) // tools keep keys in their settings
	if info, err := os.Stat(f.path); err == nil {
		perm = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return err
	}
	if err := durable.Replace(f.path, []byte(now.mark+now.text), perm); err != nil {
		return err
	}
	return os.Chmod(f.path, perm) // whatever the umask
}

func (f settingsFile) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.path, err)
}
