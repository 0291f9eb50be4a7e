package ledger

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
)

// OpenApart reads a private ledger that lies in one directory of the home. Nothing
// syncs it or keeps a copy, so it ends with the directory. The caller closes its Fleet.
func OpenApart(home, dir string) (*Ledger, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := fleetfs.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	l := &Ledger{Fleet: folder, home: home, private: true, apart: true}
	if err := l.load(); err != nil {
		return nil, err
	}
	return l, folder.Exclusively(l.Refresh) // never in the middle of Supersede
}

// Apart reports whether the ledger came from OpenApart.
func (l *Ledger) Apart() bool { return l.apart }

// Supersede writes a record to a ledger that is apart, and then removes all of the
// others. It is called within Exclusively.
func (l *Ledger) Supersede(draft Draft) error {
	l.mu.Lock()
	old := slices.Collect(maps.Keys(l.loose))
	l.mu.Unlock()
	_, err := l.Write(draft)
	if err != nil {
		return err
	}
	for _, name := range old {
		err = errors.Join(err, l.Fleet.RemoveFile(l.looseDir()+"/"+name))
	}
	return err
}
