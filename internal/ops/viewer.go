package ops

import (
	"context"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// MayView says whether the caller may open a view that acts as the person.
func (s *Session) MayView() error { return s.inPerson("open a view of the fleet") }

// Topics names the fleets under the root, and reads none of them.
func Topics() []string {
	root, _ := home.Root()
	topics, _ := fleetfs.Topics(root) // a root that cannot be read has none
	return topics
}

// A Profile is a named choice of what runs a task.
type Profile struct {
	Name string `json:"name"`
	state.Profile
}

// Profiles lists the default profile, and those that the settings name.
func Profiles() (all []Profile, err error) {
	settings, err := home.Load()
	if err != nil {
		return nil, err
	}
	for _, name := range tasks.ProfileNames(settings) {
		profile, err := tasks.Profile(name)
		if err != nil {
			return nil, err
		}
		all = append(all, Profile{name, profile})
	}
	return all, nil
}

// SetAllEverywhere is SetEverywhere for several settings. If any value is wrong, it changes none.
func (s *Session) SetAllEverywhere(ctx context.Context, values map[string]string) error {
	keys := slices.Sorted(maps.Keys(values))
	for _, key := range keys {
		if setting, err := home.Lookup(key); err != nil {
			return err
		} else if err := setting.CheckEverywhere(values[key]); err != nil {
			return err
		}
	}
	for _, key := range keys {
		if _, err := s.SetEverywhere(ctx, key, values[key]); err != nil {
			return err
		}
	}
	return nil
}
