package syncer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// A marker is a file in .stfolder whose random name the index also holds.
// Syncthing scans a folder only while its marker is there, so a directory that
// is missing, remade or mounted over is never taken for one whose files were
// deleted. It is indexed anew, and so merged with the other copies.
const (
	markerDir    = ".stfolder"
	markerPrefix = "fleet-"
	lostMarker   = markerPrefix + "lost"
)

func newMarker() string { return filepath.Join(markerDir, markerPrefix+protocol.NewID()) }

// plantMarker makes marker the only one in dir. It holds the lock of the engine
// and the directory that it was made for.
func plantMarker(dir, marker, lock string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Without a marker of ours, .stfolder would be taken for another Syncthing's.
	staged := durable.TempPrefix + protocol.NewID()
	defer func() { _ = root.RemoveAll(staged) }()
	file := filepath.Join(staged, filepath.Base(marker))
	if err := errors.Join(root.Mkdir(staged, 0o755), durable.Create(root, file, []byte(lock+"\n"+resolved(dir)), 0o644)); err != nil {
		return err
	}
	if err := root.RemoveAll(markerDir); err != nil {
		return err
	}
	return errors.Join(durable.SyncDir(root, staged), durable.Rename(root, staged, markerDir), durable.SyncDir(root, "."))
}

// Disown makes the engine index dir anew before it syncs it again.
func Disown(dir string) {
	for _, marker := range markersIn(dir) {
		_ = os.Rename(marker, filepath.Join(dir, markerDir, lostMarker))
	}
}

// Yield removes our marker from a directory that another Syncthing now syncs
// from above, and reports whether there was one.
func Yield(dir string) bool {
	return len(markersIn(dir)) > 0 && os.RemoveAll(filepath.Join(dir, markerDir)) == nil
}

func markersIn(dir string) []string {
	var markers []string
	entries, _ := os.ReadDir(filepath.Join(dir, markerDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), markerPrefix) && entry.Type().IsRegular() {
			markers = append(markers, filepath.Join(dir, markerDir, entry.Name()))
		}
	}
	return markers
}

func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

// OtherEngine returns the directory, dir or one above it, that another
// Syncthing or another running node syncs. It returns "" if there is none.
func (e *Engine) OtherEngine(dir string) string {
	for dir = resolved(dir); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, markerDir)); err == nil && !e.mayTake(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// mayTake reports whether dir's marker is ours, or was left by a node that is
// gone, or was copied here with the directory.
func (e *Engine) mayTake(dir string) bool {
	markers := markersIn(dir)
	if len(markers) == 0 {
		return false
	}
	data, _ := os.ReadFile(markers[0])
	lockFile, madeFor, _ := strings.Cut(string(data), "\n")
	return lockFile == e.options.Lock || madeFor != dir || !durable.IsLocked(lockFile)
}
