package tasks

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// An excerpt is as much of [Files.Told] as travels. It goes through the owner's
// private folder, because it holds their own memory.
type excerpt struct {
	Lines   string `json:"lines"`
	Skipped int    `json:"skipped,omitempty"`
}

func (excerpt) RecordKind() string { return "told" }

// PostTold lets the owner's other machines see what a task was told. Of a long
// conversation it keeps the start and the end.
func PostTold(l *ledger.Ledger, files Files, taskID string) error {
	const room = 120 << 10 // half of a record, since escaping can double it
	own, err := l.Own()
	data, readErr := os.ReadFile(files.Told())
	if err = errors.Join(err, readErr); err != nil {
		return err
	}
	lines := slices.Collect(bytes.Lines(data))
	head, tail, size := 0, len(lines), 0
	for ; head < tail && size+len(lines[head]) <= room*3/4; head++ {
		size += len(lines[head])
	}
	for ; head < tail && size+len(lines[tail-1]) <= room; tail-- {
		size += len(lines[tail-1])
	}
	return own.Post(taskID, excerpt{string(bytes.Join(slices.Concat(lines[:head], lines[tail:]), nil)), tail - head})
}

// UnpostTold is the reverse of PostTold.
func UnpostTold(l *ledger.Ledger, taskID string) error {
	own, err := l.Own()
	if err != nil {
		return err
	}
	return ledger.Unpost[excerpt](own, taskID)
}

// ReadTold returns what a task was told, and how many texts only its host has.
func ReadTold(l *ledger.Ledger, task *state.Task) (told []Telling, skipped int, err error) {
	data, err := os.ReadFile(FilesOf(l.Home(), l.Fleet.Topic(), task).Told())
	if errors.Is(err, fs.ErrNotExist) {
		var own *ledger.Ledger
		if own, err = l.Own(); err == nil {
			posted, _ := ledger.Posted[excerpt](own, task.Spawn.Host, task.ID)
			data, skipped = []byte(posted.Lines), posted.Skipped
		}
	}
	for line := range bytes.Lines(data) {
		var telling Telling
		if json.Unmarshal(line, &telling) == nil { // the last may be half written
			told = append(told, telling)
		}
	}
	return told, skipped, err
}
