package syncer

import (
	"os"
	"path/filepath"
	"time"
)

// A backup of a folder holds its marker too, and lacks the files that came
// since. So the marker's modification time counts the changes to the index: it
// takes no room on a full disk, and a copy either keeps an old count or has a
// time of today.
const (
	firstStamp = 1_000_000_000 // seconds; in 2001
	stampStep  = 2             // what FAT can store
	// stampLead is how far a crash may leave the marker ahead of the index.
	stampLead = 1_000_000 * time.Second
)

// describes reports whether a directory is the very copy that was indexed.
func (i *index) describes(folder Folder) bool {
	i.stamping.Lock()
	defer i.stamping.Unlock()
	_, current := i.readStamp(folder)
	return current
}

// advance counts a change, and reports whether the directory is still that copy.
func (i *index) advance(folder Folder) bool {
	i.stamping.Lock()
	defer i.stamping.Unlock()
	stamp, current := i.readStamp(folder)
	if current && !stamp.IsZero() {
		_ = i.writeStamp(folder, stamp.Add(stampStep*time.Second)) // a failure stops the engine
	}
	return current
}

func (i *index) readStamp(folder Folder) (stamp time.Time, current bool) {
	marker := i.marker(folder.ID)
	info, err := os.Lstat(filepath.Join(folder.Path, marker))
	if marker == "" || err != nil {
		return time.Time{}, marker != "" && !os.IsNotExist(err) // Syncthing stops at one that it cannot read
	}
	expected, _, _ := i.markers.Time("stamp/" + folder.ID)
	lead := info.ModTime().Sub(expected)
	return info.ModTime(), lead >= 0 && lead < stampLead && lead%(stampStep*time.Second) == 0
}

// writeStamp notes the time that the marker then has: not every file system sets one.
func (i *index) writeStamp(folder Folder, stamp time.Time) error {
	marker := filepath.Join(folder.Path, i.marker(folder.ID))
	_ = os.Chtimes(marker, stamp, stamp)
	info, err := os.Lstat(marker)
	if err != nil {
		return err
	}
	return i.markers.PutTime("stamp/"+folder.ID, info.ModTime())
}
