package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// MemoryInput names one file of memory. Its zero value is the fleet's MEMORY.md.
type MemoryInput struct {
	Topic string `json:"topic,omitempty"`
	Own   bool   `json:"own,omitempty"`
}

func (in MemoryInput) topic() (string, error) {
	if in.Own && in.Topic != "" {
		return "", errors.New("the person's own memory is one file, with no topics")
	}
	topic, err := memory.Topic(in.Topic)
	if topic == "own" {
		return "", errors.New("own is no topic: for the person's own memory, give --own")
	}
	return topic, err
}

func storeIn(l *ledger.Ledger) (memory.Store, error) {
	settings, err := home.Load()
	store, openErr := memory.Open(l)
	store.Settings, store.By = settings, state.Person
	return store, cmp.Or(err, openErr)
}

// stores returns the person's own memory and then, if a fleet is chosen, the fleet's.
func (s *Session) stores(needFleet bool) (stores []memory.Store, err error) {
	layers, err := s.layers(needFleet)
	for _, l := range layers {
		store, err := storeIn(l)
		if err != nil {
			return nil, err
		}
		stores = append(stores, store)
	}
	return stores, err
}

// Memory returns one file or, if none is named, all that have any text.
func (s *Session) Memory(in MemoryInput) (files []memory.File, err error) {
	topic, err := in.topic()
	stores, storesErr := s.stores(in.Topic != "")
	if err = cmp.Or(err, storesErr); err != nil {
		return nil, err
	}
	if in.Own {
		return stores[0].Files(), nil
	}
	s.noteIfNoFleet()
	var topics []string
	for _, store := range stores {
		for _, file := range store.Files() {
			if in.Topic != "" && !file.Own && file.Topic == topic {
				return []memory.File{file}, nil
			} else if file.Text != "" {
				files = append(files, file)
			}
			if file.Topic != "" {
				topics = append(topics, file.Topic)
			}
		}
	}
	if in.Topic != "" {
		return nil, fmt.Errorf("the memory has no topic %s: %s", topic, suggest.Among(topic, topics))
	}
	if s.fleet != nil && s.Supervised == nil {
		if _, err := os.Lstat(s.fleet.Path(memory.MainFile)); err == nil {
			s.notify("%s is not signed, so no agent is given it; to replace the memory with it, run `fleet memory edit --file` with its path",
				s.fleet.Path(memory.MainFile))
		}
	}
	return orEmpty(files), nil
}

func (s *Session) storeToEdit(ctx context.Context, in MemoryInput) (store memory.Store, topic string, err error) {
	if topic, err = in.topic(); err != nil {
		return store, "", err
	}
	l, err := s.layerToEdit(ctx, !in.Own)
	if err == nil {
		store, err = storeIn(l)
	}
	return store, topic, err
}

// DraftMemory starts a person's edit of one file.
func (s *Session) DraftMemory(ctx context.Context, in MemoryInput) (Draft, error) {
	store, topic, err := s.storeToEdit(ctx, in)
	if err != nil {
		return Draft{}, err
	}
	file := store.Read(topic)
	return Draft{file.Text, file.Base()}, nil
}

// SetMemoryInput is the new text of one file.
type SetMemoryInput struct {
	MemoryInput
	Draft
	Key string
}

// SetMemory is for a person. What has changed since their draft is kept.
func (s *Session) SetMemory(ctx context.Context, in SetMemoryInput) ([]memory.Change, error) {
	store, topic, err := s.storeToEdit(ctx, in.MemoryInput)
	if err != nil {
		return nil, err
	}
	changes, err := store.Save(topic, in.Seen, protocol.Text([]byte(in.Text)), in.Key)
	s.announceMemory(changes, true)
	return orEmpty(changes), err
}
