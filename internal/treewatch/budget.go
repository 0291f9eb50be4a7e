package treewatch

import (
	"path/filepath"
	"sync/atomic"

	"github.com/fleetfs/fleet/internal/watchcost"
)

// A budget is the descriptors that all trees may hold together. A nil one has no end.
type budget struct {
	most  int64
	spent atomic.Int64
}

// systemBudget leaves half of the 10,240 that any Mac gives a process.
var systemBudget = func() *budget {
	if watchcost.Applies {
		return &budget{most: 5120}
	}
	return nil
}()

// watch watches a directory for as long as that can be afforded. Past the budget
// or the system's limit, the poll stands in.
func (w *Watcher) watch(path string) {
	if w.notify == nil {
		return
	}
	if w.budget != nil {
		cost := int64(watchcost.Descriptors(filepath.Join(w.dir, path)))
		more := cost - w.costs[path]
		if w.costs[path] = cost; w.budget.spent.Add(more) > w.budget.most && more > 0 {
			w.unwatch(path)
			return
		}
	}
	_ = w.notify.Add(filepath.Join(w.dir, path))
}

// affords prices a directory's watch afresh, and reports whether it stays.
func (w *Watcher) affords(path string) bool {
	if w.budget == nil {
		return true
	}
	watched := w.costs[path] > 0
	w.watch(path)
	return watched && w.costs[path] > 0
}

func (w *Watcher) unwatch(path string) {
	if w.notify != nil {
		_ = w.notify.Remove(filepath.Join(w.dir, path))
	}
	if w.budget != nil {
		w.budget.spent.Add(-w.costs[path])
		delete(w.costs, path)
	}
}

func (w *Watcher) close() {
	for path := range w.costs {
		w.unwatch(path)
	}
	_ = w.notify.Close()
}
