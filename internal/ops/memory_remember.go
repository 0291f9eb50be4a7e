package ops

import (
	"errors"

	"github.com/fleetfs/fleet/internal/memory"
)

// RememberInput is an entry for memory.
type RememberInput struct {
	Text string `json:"text"`
	MemoryInput
	// Replaces holds some words of each entry that this one replaces.
	Replaces []string `json:"replaces,omitempty"`
}

// Remember is for the lead, and for the run that refreshes memory.
func (s *Session) Remember(in RememberInput) ([]memory.Change, error) {
	topic, err := in.topic()
	if err != nil {
		return nil, err
	}
	return s.changeMemory(in.Own, func(store memory.Store) ([]memory.Change, error) {
		return store.Remember(topic, in.Text, in.Replaces...)
	})
}

// ForgetInput holds some words of an entry.
type ForgetInput struct {
	Text string `json:"text"`
	MemoryInput
}

// Forget is for those who may Remember.
func (s *Session) Forget(in ForgetInput) ([]memory.Change, error) {
	topic, err := in.topic()
	if err != nil {
		return nil, err
	}
	return s.changeMemory(in.Own, func(store memory.Store) ([]memory.Change, error) {
		if in.Topic == "" {
			return store.Forget(in.Text)
		}
		return store.Forget(in.Text, topic)
	})
}

func (s *Session) changeMemory(own bool, change func(memory.Store) ([]memory.Change, error)) ([]memory.Change, error) {
	agent := s.Supervised
	if agent == nil {
		return nil, errors.New("only the lead keeps the memory")
	}
	stores, err := s.stores(true)
	if err != nil {
		return nil, err
	}
	store := stores[1]
	if own {
		store = stores[0]
	}
	if err := agent.Keeper(&store); err != nil {
		return nil, err
	}
	changes, err := change(store)
	if store.Batch == "" { // a batch is reported as a whole, when it ends
		s.announceMemory(changes, false)
	}
	return orEmpty(changes), err
}
