package workaround

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/syndtr/goleveldb/leveldb"
	"github.com/syndtr/goleveldb/leveldb/journal"
	"github.com/syndtr/goleveldb/leveldb/opt"
)

// Damage reads the whole of an index, and says what is wrong with it. Syncthing
// would go on with whatever it could salvage, and panic at each start once it
// read the rest. A failure of the system, such as a full disk, is no damage.
func Damage(dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return nil
	} else if hasHole(logs(dir)) {
		return errors.New("its log has lost a part")
	}
	index, err := leveldb.OpenFile(dir, &opt.Options{ErrorIfMissing: true, Strict: opt.DefaultStrict | opt.StrictManifest})
	if err == nil {
		all := index.NewIterator(nil, &opt.ReadOptions{DontFillCache: true})
		for all.Next() {
		}
		err = all.Error()
		all.Release()
		_ = index.Close()
	}
	if _, bySystem := errors.AsType[syscall.Errno](err); bySystem && !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Seal returns a hash of the latest writes to a closed index, which are the only
// ones that can be lost without Damage seeing it.
func Seal(dir string) []byte {
	sum := sha256.Sum256(slices.Concat(logs(dir)...))
	return sum[:]
}

// logs returns the writes that are in no table yet: at most two WriteBuffers.
func logs(dir string) (contents [][]byte) {
	names, _ := fs.Glob(os.DirFS(dir), "*.log")
	for _, name := range names {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		contents = append(contents, data)
	}
	return contents
}

// hasHole reports whether a whole record follows a broken one. A crash can
// break only the last.
func hasHole(logs [][]byte) bool {
	var broken dropped
	for _, log := range logs {
		records := journal.NewReader(bytes.NewReader(log), &broken, false, true)
		for record, err := records.Next(); err == nil; record, err = records.Next() {
			if _, err := io.Copy(io.Discard, record); err == nil && broken {
				return true
			}
		}
	}
	return false
}

type dropped bool

func (d *dropped) Drop(error) { *d = true }
