package draft

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/protocol"
)

// KeptClosed is how long a closed draft, or a retry key, is kept.
const KeptClosed = 30 * 24 * time.Hour

// A Shelf is the directory of one fleet's drafts.
type Shelf string

// Open returns a fleet's shelf.
func Open(home, topic string) (Shelf, error) {
	dir := filepath.Join(home, "drafts", topic)
	return Shelf(dir), os.MkdirAll(filepath.Join(dir, "keys"), 0o700)
}

func (s Shelf) path(id string) string { return filepath.Join(string(s), id+".json") }

func (s Shelf) locked(name string, do func() error) error {
	return durable.Locked(filepath.Join(string(s), name), do)
}

func read[T any](path string, into *T) error {
	if err := durable.ReadJSON(path, into); err != nil {
		return fmt.Errorf("%s cannot be read, and was left as it is: %w", path, err)
	}
	return nil
}

// Read returns one draft.
func (s Shelf) Read(id string) (d Draft, err error) {
	err = fs.ErrNotExist
	if protocol.ValidID(id) {
		err = read(s.path(id), &d)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && d.expired() {
		err = fmt.Errorf("no draft %.60q: `fleet author list` lists them", id)
	}
	return d, err
}

func (d *Draft) expired() bool { return d.Closed && time.Since(d.Changed) > KeptClosed }

// Add puts a new draft on the shelf.
func (s Shelf) Add(d Draft) (Draft, error) {
	d.ID, d.Changed, d.Chat = protocol.NewID()[:8], time.Now().UTC(), []Turn{}
	_, _ = s.List() // which removes what has expired; `fleet author list` names what is unreadable
	durable.Expire(string(s), "keys", KeptClosed)
	return d, durable.WriteJSON(s.path(d.ID), d)
}

// Change alters a draft, while no one else does.
func (s Shelf) Change(id string, change func(*Draft) error) (d Draft, err error) {
	err = s.locked("drafts", func() error {
		if d, err = s.Read(id); err != nil {
			return err
		} else if err := change(&d); err != nil {
			return err
		}
		d.Changed = time.Now().UTC()
		return durable.WriteJSON(s.path(id), d)
	})
	return d, err
}

// Remove deletes a draft and its chat.
func (s Shelf) Remove(id string) (d Draft, err error) {
	err = s.locked("drafts", func() error {
		if d, err = s.Read(id); err != nil {
			return err
		}
		return os.Remove(s.path(id))
	})
	return d, err
}

// List returns the drafts that can be read, newest first, and what is wrong with the others.
func (s Shelf) List() (drafts []Draft, problems error) {
	files, problems := os.ReadDir(string(s))
	for _, file := range files {
		path := filepath.Join(string(s), file.Name())
		if filepath.Ext(path) != ".json" {
			continue
		}
		var d Draft
		if err := read(path, &d); err != nil {
			problems = errors.Join(problems, err)
		} else if d.expired() {
			problems = errors.Join(problems, os.Remove(path))
		} else {
			drafts = append(drafts, d)
		}
	}
	slices.SortFunc(drafts, func(a, b Draft) int { return cmp.Or(b.Changed.Compare(a.Changed), cmp.Compare(a.ID, b.ID)) })
	return drafts, problems
}

// Once does a request, unless its key has been used: then it returns the first
// result, or fails if that was of another request.
func Once[Result any](s Shelf, key string, request any, do func() (Result, error)) (Result, error) {
	if key == "" {
		return do()
	}
	var first struct {
		Request string `json:"request"`
		Result  Result `json:"result"`
	}
	asked, _ := json.Marshal(request) // only plain structs come here
	path, hash := s.path(filepath.Join("keys", protocol.DerivedID(key))), protocol.Hash(asked)
	err := s.locked("keys", func() (err error) {
		if err = read(path, &first); err == nil && first.Request != hash {
			return ledger.KeyReused(key)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if first.Result, err = do(); err != nil {
			return err
		}
		first.Request = hash
		return durable.WriteJSON(path, first)
	})
	return first.Result, err
}
