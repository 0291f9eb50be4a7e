package ledger

import (
	"os"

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
	return l, l.Refresh()
}
