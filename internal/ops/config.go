package ops

import (
	"errors"

	"github.com/fleetfs/fleet/internal/home"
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

// Settings hold the caps and the confinement that bind agents.
var errSettingsArePersonal = errors.New("only a person may change a setting: run this in a terminal of your own")

// SetSetting changes one setting. An empty value restores its default.
func (s *Session) SetSetting(key, value string) (SettingValue, error) {
	if s.insideAgent() {
		return SettingValue{}, errSettingsArePersonal
	}
	setting, err := home.Lookup(key)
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
