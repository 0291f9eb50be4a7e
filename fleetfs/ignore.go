package fleetfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

const ignoreFile = ".stignore"

// IgnoreRules returns the lines that keep half-written and machine-local files
// from syncing. Syncthing never syncs .stignore, so each machine needs its own.
func IgnoreRules() []string { return []string{"(?d)" + durable.TempPrefix + "*", "(?d)" + LocalDir} }

// syncedDir returns the top of the Syncthing folder that holds the fleet, or
// the fleet itself if there is none yet.
func (f *Fleet) syncedDir() string {
	if dir, ok := searchUp(f.dir, func(dir string) bool { return exists(filepath.Join(dir, ".stfolder")) }); ok {
		return dir
	}
	return f.dir
}

// openIgnoreFile follows a symlink only above the fleet, where it is the
// user's own.
func (f *Fleet) openIgnoreFile(flags int) (*os.File, error) {
	if dir := f.syncedDir(); dir != f.dir {
		return os.OpenFile(filepath.Join(dir, ignoreFile), flags, filePerm)
	}
	return f.root.OpenFile(ignoreFile, flags, filePerm)
}

// missingIgnores returns the text that the ignore file lacks.
func (f *Fleet) missingIgnores() (string, error) {
	var data []byte
	file, err := f.openIgnoreFile(readFlags)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, protocol.MaxBody))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	missing := IgnoreRules()
	for line := range strings.Lines(protocol.Text(data)) {
		missing = slices.DeleteFunc(missing, func(rule string) bool { return rule == strings.TrimSpace(line) })
	}
	if len(missing) == 0 {
		return "", nil
	}
	text := "// fleet: never sync half-written or machine-local files\n" + strings.Join(missing, "\n") + "\n"
	if len(data) > 0 && data[len(data)-1] != '\n' {
		text = "\n" + text
	}
	return text, nil
}

// AddIgnores adds whichever of the IgnoreRules this machine lacks.
func (f *Fleet) AddIgnores() error {
	missing, err := f.missingIgnores()
	if missing == "" {
		return err
	}
	file, err := f.openIgnoreFile(os.O_WRONLY | os.O_APPEND | os.O_CREATE | syscall.O_NONBLOCK)
	if err != nil {
		return err
	}
	_, err = file.WriteString(missing)
	return errors.Join(err, file.Sync(), file.Close())
}

// ensureIgnored only reports a failure: the file may be outside a sandbox.
func (f *Fleet) ensureIgnored() {
	if err := f.AddIgnores(); err != nil {
		f.report(f.ignoreProblem("cannot be updated: " + err.Error()))
	}
}

func (f *Fleet) ignoreProblem(cause string) Problem {
	return Problem{
		Path:   filepath.Join(f.syncedDir(), ignoreFile),
		Cause:  cause,
		Fix:    "it needs the lines " + strings.Join(IgnoreRules(), " and "),
		Repair: f.AddIgnores,
	}
}
