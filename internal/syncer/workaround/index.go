package workaround

import (
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/syncthing/syncthing/lib/db/backend"
)

// OpenIndex opens the index database with a write buffer that suits a small node.
// Syncthing takes its size only from the environment. The read cache stays at 8 MB:
// with 2, a node that has a backlog spends a quarter of its time on misses.
func OpenIndex(dir string) (backend.Backend, error) {
	_ = os.Setenv("STDEBUG_WriteBuffer", strconv.Itoa(WriteBuffer))
	return backend.Open(dir, backend.TuningSmall)
}

// WriteBuffer is how much the index collects in memory before it writes a table.
const WriteBuffer = 2 << 20

// GuardIndex wraps the index database. Syncthing panics when a write fails, as
// on a full disk, unless the error says that the database is closed. So from
// the first failure on, every write gets that error, and failed is called to
// have the engine restarted.
func GuardIndex(index backend.Backend, failed func(error)) backend.Backend {
	return &guardedIndex{Backend: index, failed: failed}
}

// errClosed gets hold of the error that backend.IsClosed looks for.
var errClosed = sync.OnceValue(func() error {
	index := backend.OpenMemory()
	_ = index.Close()
	return index.Put(nil, nil)
})

type guardedIndex struct {
	backend.Backend
	failed func(error)
	broken atomic.Bool
}

func (g *guardedIndex) write(do func() error) error {
	if g.broken.Load() {
		return errClosed()
	}
	err := do()
	if err == nil || backend.IsClosed(err) {
		return err
	}
	if !g.broken.Swap(true) {
		g.failed(err)
	}
	return errClosed()
}

func (g *guardedIndex) Put(key, value []byte) error {
	return g.write(func() error { return g.Backend.Put(key, value) })
}

func (g *guardedIndex) Delete(key []byte) error {
	return g.write(func() error { return g.Backend.Delete(key) })
}

func (g *guardedIndex) NewWriteTransaction(hooks ...backend.CommitHook) (backend.WriteTransaction, error) {
	transaction, err := g.Backend.NewWriteTransaction(hooks...)
	if err != nil {
		return nil, err
	}
	return guardedWrite{transaction, g}, nil
}

type guardedWrite struct {
	backend.WriteTransaction
	index *guardedIndex
}

func (w guardedWrite) Put(key, value []byte) error {
	return w.index.write(func() error { return w.WriteTransaction.Put(key, value) })
}

func (w guardedWrite) Delete(key []byte) error {
	return w.index.write(func() error { return w.WriteTransaction.Delete(key) })
}

func (w guardedWrite) Checkpoint() error { return w.index.write(w.WriteTransaction.Checkpoint) }

func (w guardedWrite) Commit() error {
	defer w.Release()
	return w.index.write(w.WriteTransaction.Commit)
}
