package home

import (
	"fmt"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/suggest"
)

// Settings are the values that this machine's owner has set, by key.
type Settings map[string]string

// Get returns a setting's value, or its default.
func (s Settings) Get(setting Setting) string {
	if value := s[setting.Key]; value != "" {
		return value
	}
	return setting.Default
}

// Lookup finds a setting by its key.
func Lookup(key string) (Setting, error) {
	var keys []string
	for _, setting := range Known() {
		if name, ok := setting.match(key); ok {
			return setting.For(name), nil
		}
		keys = append(keys, setting.Key)
	}
	return Setting{}, fmt.Errorf("unknown setting %.60q: %s (`fleet config` lists them all)", key, suggest.Among(key, keys))
}

func (s Setting) check(value string) error {
	if value == "" || s.Check == nil {
		return nil
	}
	if err := s.Check(value); err != nil {
		return fmt.Errorf("%s: %w", s.Key, err)
	}
	return nil
}

// On returns a setting that is true or false, which Load has checked.
func (s Settings) On(setting Setting) bool { return s.Get(setting) == "true" }

// Int returns a setting that is a number, which Load has checked.
func (s Settings) Int(setting Setting) int {
	number, _ := strconv.Atoi(s.Get(setting))
	return number
}

// Duration returns a setting that is a time span, which Load has checked.
func (s Settings) Duration(setting Setting) time.Duration {
	span, _ := ParseDuration(s.Get(setting))
	return span
}

// List returns a setting that holds words, with commas or spaces between them.
func (s Settings) List(setting Setting) []string { return Words(s.Get(setting)) }
