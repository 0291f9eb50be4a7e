package ops

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/cache"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/tasks"
)

// The board file is a cache of Tasks, which the node keeps: one row of a
// [cache] file, about what it was made from. It spares the command folding the records
// and checking the offers' signatures. Its meters may be a second old.
func boardFile(fleet *fleetfs.Fleet) (path string, stamp string, err error) {
	dir, err := home.Dir()
	if err != nil {
		return "", "", err
	}
	records, err := ledger.Stamp(fleet)
	return filepath.Join(dir, "ledger", fleet.Topic(), "board"), fmt.Sprintln(records, tasks.Online()), err
}

func readBoard(fleet *fleetfs.Fleet) (rows []Task, fresh bool) {
	path, stamp, err := boardFile(fleet)
	if err != nil {
		return nil, false
	}
	data, fresh := boardRow(path, stamp)
	fresh = fresh && json.Unmarshal(data, &rows) == nil
	return rows, fresh
}

func boardRow(path, stamp string) (row []byte, fresh bool) {
	data, _ := durable.Read(path)
	return cache.Open(bytes.NewReader(data), int64(len(data)), stamp).Row(0)
}

// A BoardKeeper keeps one fleet's board file for the node. The zero value is ready.
type BoardKeeper struct {
	watch  ledger.Watch
	online string
}

// Save is called whenever records change, and once a second.
func (k *BoardKeeper) Save(l *ledger.Ledger, announced bool) error {
	before := k.online
	k.online = fmt.Sprint(tasks.Online())
	if !k.watch.Changed(l) && !announced && k.online == before {
		return nil
	}
	return saveBoard(l)
}

func saveBoard(l *ledger.Ledger) error {
	path, stamp, err := boardFile(l.Fleet) // first, so that the rows are never older than it says
	if err != nil {
		return err
	}
	if err := l.Refresh(); err != nil || l.HasRefused() { // the command must get to say what was refused
		return err
	}
	rows, err := (&Session{ledger: l}).foldTasks(TasksInput{})
	data, _ := json.Marshal(rows) // text and numbers always encode
	if old, fresh := boardRow(path, stamp); err != nil || fresh && bytes.Equal(old, data) {
		return err
	}
	if err := os.WriteFile(path+".new", cache.Encode(stamp, [][]byte{data}), 0o600); err != nil {
		return err
	}
	return durable.Move(path+".new", path)
}
