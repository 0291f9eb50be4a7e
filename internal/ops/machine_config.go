package ops

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A SettingValue is a setting as it stands on this machine.
type SettingValue struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Default string `json:"default"`
	Help    string `json:"help"`
}

// GetSetting returns one setting.
func GetSetting(key string) (SettingValue, error) {
	setting, err := home.Lookup(key)
	if err != nil {
		return SettingValue{}, err
	}
	settings, err := home.Load()
	return valueOf(setting, settings), err
}

// settingToChange is for a person: settings hold the caps and the confinement that bind agents.
func (s *Session) settingToChange(key string) (home.Setting, error) {
	setting, err := home.Lookup(key)
	return setting, cmp.Or(s.outsideAgent("change a setting"), err)
}

// SetSetting changes one setting. An empty value restores its default.
func (s *Session) SetSetting(key, value string) (SettingValue, error) {
	setting, err := s.settingToChange(key)
	if err != nil {
		return SettingValue{}, err
	}
	return maskedValueOf(setting, home.Settings{key: value}), home.Set(setting, value)
}

// ListSettings returns every setting.
func ListSettings() (values []SettingValue, err error) {
	settings, err := home.Load()
	for _, setting := range settings.All() {
		values = append(values, maskedValueOf(setting, settings))
	}
	return values, err
}

func valueOf(setting home.Setting, settings home.Settings) SettingValue {
	return SettingValue{Key: setting.Key, Value: settings.Get(setting), Default: setting.Default, Help: setting.Help}
}

func maskedValueOf(setting home.Setting, settings home.Settings) SettingValue {
	value := valueOf(setting, settings)
	if setting.Secret && value.Value != "" {
		value.Value = "(hidden)"
	}
	return value
}

// SetEverywhere changes a setting on all the owner's machines. An empty value
// restores its default.
func (s *Session) SetEverywhere(ctx context.Context, key, value string) (SettingValue, error) {
	setting, err := s.settingToChange(key)
	if err == nil {
		err = setting.CheckEverywhere(value)
	}
	if err == nil {
		_, err = askNode(ctx, s, control.SetEverywhere, control.Setting{Key: key, Value: value}, nil)
	}
	if err != nil {
		return SettingValue{}, err
	}
	// This machine's own value would hide the one that was just set.
	return maskedValueOf(setting, home.Settings{key: value}), home.Set(setting, "")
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
