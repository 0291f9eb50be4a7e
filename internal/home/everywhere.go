package home

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/durable"
)

// EverywhereFile is where, in the home, the node keeps the settings that the
// owner made for all their machines. A machine's own settings win.
const EverywhereFile = "everywhere.json"

// Encode returns the settings as EverywhereFile holds them.
func (s Settings) Encode() []byte {
	data, _ := json.Marshal(s) // text always encodes
	return data
}

// CheckEverywhere explains why a value cannot be set for all machines, if it cannot.
func (s Setting) CheckEverywhere(value string) error {
	if !s.Roams {
		return fmt.Errorf("%s is particular to one machine: set it on each, without --everywhere", s.Key)
	}
	return s.check(value)
}

// loadEverywhere passes over what this version does not allow: the values come
// from other machines.
func loadEverywhere(dir string) Settings {
	var offered Settings
	_ = durable.ReadJSON(filepath.Join(dir, EverywhereFile), &offered) // there may be none
	settings := Settings{}
	for key, value := range offered {
		if setting, err := Lookup(key); err == nil && value != "" && setting.CheckEverywhere(value) == nil {
			settings[key] = value
		}
	}
	return settings
}
