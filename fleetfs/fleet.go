// Package fleetfs reads and writes a fleet: a folder of cards, inboxes and
// context files that Syncthing copies between machines.
//
// Whatever syncs the folder can write any path in it, so every file is opened
// through an [os.Root], must be a regular file, and has a size limit. A file
// that cannot be read is passed to [Fleet.OnProblem], kept, and blocks nothing
// else. A write is on disk when its call returns.
package fleetfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// The directories of a fleet.
const (
	agentsDir    = "agents"
	inboxDir     = "inbox"
	doneDir      = "done"
	archiveDir   = "archive"
	seenDir      = "seen"
	listeningDir = "listening"
	takeoversDir = "takeovers"
	formatDir    = "format"
	recordsDir   = "records"

	// LocalDir holds one machine's locks and unfinished writes, and is never
	// synced. It is inside the fleet because a sandbox may allow no other place.
	LocalDir = ".fleet-local"
)

// ErrNotFound is wrapped by the error for an agent, a message or a context
// file that is not in this machine's copy of the fleet.
var ErrNotFound = errors.New("not found")

// A Fleet is an open fleet folder. It is safe for concurrent use.
type Fleet struct {
	// OnProblem, if set, is told once of each file that had to be passed over.
	OnProblem func(Problem)
	// Reword, if set, fills in each [Letter] in the folder's stead.
	Reword func(id string, values map[string]string) string

	dir   string
	root  *os.Root
	quick shortcut

	mu       sync.Mutex
	reported map[string]bool
}

// A Problem is something wrong in the folder, and what to do about it.
type Problem struct {
	Path  string `json:"path"`
	Cause string `json:"problem"`
	Fix   string `json:"fix"`
	// Repair, if not nil, does the fix. It loses nothing.
	Repair func() error `json:"-"`
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s; %s", p.Path, p.Cause, p.Fix) }

// Open opens an existing fleet.
func Open(dir string) (*Fleet, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if !IsFleet(dir) {
		return nil, fmt.Errorf("%s is not a fleet, as it has no agents/ directory: create it with `fleet init`, or wait for it to sync", dir)
	}
	return openRoot(asStored(dir))
}

func openRoot(dir string) (*Fleet, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Fleet{dir: dir, root: root, quick: newShortcut(root), reported: map[string]bool{}}, nil
}

// Close releases the folder.
func (f *Fleet) Close() error {
	f.quick.close()
	return f.root.Close()
}

// reportingTo returns the same open folder, with every problem yet to be told.
func (f *Fleet) reportingTo(onProblem func(Problem)) *Fleet {
	return &Fleet{dir: f.dir, root: f.root, quick: f.quick, reported: map[string]bool{}, OnProblem: onProblem}
}

// Dir returns the folder's absolute path.
func (f *Fleet) Dir() string { return f.dir }

// Topic returns the folder's name.
func (f *Fleet) Topic() string { return filepath.Base(f.dir) }

// Path returns the absolute form of a slash-separated path in the fleet.
func (f *Fleet) Path(path string) string { return filepath.Join(f.dir, filepath.FromSlash(path)) }

func (f *Fleet) report(problem Problem) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.OnProblem != nil && !f.reported[problem.Path] {
		f.reported[problem.Path] = true
		f.OnProblem(problem)
	}
}

// reportUnreadable says nothing of a file that is gone: files move at any time.
func (f *Fleet) reportUnreadable(path string, err error, fix string) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	f.report(Problem{Path: path, Cause: "cannot be read: " + err.Error(), Fix: fix})
}

type notFoundError string

func notFound(format string, args ...any) error { return notFoundError(fmt.Sprintf(format, args...)) }
func (e notFoundError) Error() string           { return string(e) }
func (notFoundError) Unwrap() error             { return ErrNotFound }

// OpenFolder opens a synced folder that has no agents, for its files alone.
func OpenFolder(dir string) (*Fleet, error) { return openRoot(dir) }

// InPlace reports whether the folder that was opened is still the one at its path.
func (f *Fleet) InPlace() bool {
	opened, openedErr := f.root.Stat(".")
	there, err := os.Stat(f.dir)
	return openedErr == nil && err == nil && os.SameFile(opened, there)
}
