// Package trash keeps the files that other machines delete or overwrite in a
// synced folder, so that they can be got back.
package trash

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// Days is how long a version is kept.
const Days = 30

// A version lies at .stversions/DAY/PATH~TIME, where Syncthing never syncs it.
const (
	dir        = ".stversions"
	dayLayout  = time.DateOnly
	timeLayout = "150405.000000000"
)

// A Version is what a file held until it was deleted or overwritten.
type Version struct {
	Path     string    `json:"path"` // in the folder, with slashes
	Replaced time.Time `json:"replaced"`
	Size     int64     `json:"size"`
}

func (v Version) file() string {
	at := v.Replaced.UTC()
	return filepath.Join(dir, at.Format(dayLayout), v.Path+"~"+at.Format(timeLayout))
}

// Read returns what the version held.
func (v Version) Read(folder *os.Root) ([]byte, error) { return folder.ReadFile(v.file()) }

// Take moves a file into the trash.
func Take(folder *os.Root, name string, now time.Time) error {
	kept := Version{Path: name, Replaced: now}.file()
	if err := folder.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return err
	}
	return folder.Rename(name, kept)
}

// Keep puts a file into the trash and also leaves it in place, for a rename to
// replace: readers never find it missing. Only the first version of each
// instant is kept, so a rounded time thins out a file that changes all day.
func Keep(folder *os.Root, name string, now time.Time) error {
	kept := Version{Path: name, Replaced: now}.file()
	if err := folder.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return err
	}
	if err := folder.Link(name, kept); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return folder.Rename(name, kept) // this file system has no hard links
}

// List returns the versions of a file, or of all files under a directory,
// oldest first.
func List(folder *os.Root, under string) ([]Version, error) {
	versions := []Version{}
	err := fs.WalkDir(folder.FS(), dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		version, ok := parse(file)
		if !ok || under != "." && version.Path != under && !strings.HasPrefix(version.Path, under+"/") {
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			version.Size = info.Size()
			versions = append(versions, version)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	slices.SortStableFunc(versions, func(a, b Version) int { return a.Replaced.Compare(b.Replaced) })
	return versions, err
}

func parse(file string) (Version, bool) {
	day, rest, _ := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
	mark := strings.LastIndexByte(rest, '~')
	if mark < 1 {
		return Version{}, false
	}
	at, err := time.Parse(dayLayout+timeLayout, day+rest[mark+1:])
	return Version{Path: rest[:mark], Replaced: at}, err == nil
}

// Restore copies a version back. What it replaces goes into the trash.
func Restore(folder *os.Root, version Version) error {
	data, err := version.Read(folder)
	if err != nil {
		return err
	}
	parent := path.Dir(version.Path)
	temp := path.Join(parent, durable.TempPrefix+protocol.NewID())
	if err := folder.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	if err := durable.Create(folder, temp, data, 0o644); err != nil {
		return err
	}
	if err = Keep(folder, version.Path, time.Now()); err == nil || errors.Is(err, fs.ErrNotExist) {
		err = folder.Rename(temp, version.Path)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("restoring %s: %w", version.Path, err), folder.Remove(temp))
	}
	return durable.SyncDir(folder, parent)
}

// Expire deletes the versions that are more than Days old.
func Expire(folder *os.Root, now time.Time) error {
	days, _ := fs.ReadDir(folder.FS(), dir)
	var failures []error
	for _, entry := range days {
		if day, err := time.Parse(dayLayout, entry.Name()); err == nil && now.After(day.AddDate(0, 0, Days+1)) {
			failures = append(failures, folder.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(failures...)
}
