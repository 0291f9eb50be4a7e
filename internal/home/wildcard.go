package home

import (
	"maps"
	"slices"
	"strings"
)

// wildcard, as one part of a key, stands for any name of lower-case letters,
// digits, - and _.
const wildcard = "NAME"

// For returns the setting with a name in place of its key's wildcard.
func (s Setting) For(name string) Setting {
	s.Key = strings.Replace(s.Key, wildcard, name, 1)
	return s
}

// match reports whether key is this setting's, and the name that it holds.
func (s Setting) match(key string) (name string, ok bool) {
	before, after, wild := strings.Cut(s.Key, wildcard)
	if !wild || key == s.Key {
		return wildcard, key == s.Key
	}
	name = strings.TrimSuffix(strings.TrimPrefix(key, before), after)
	return name, name != "" && before+name+after == key && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// Names returns the names for which a setting with a wildcard is set, sorted.
func (s Settings) Names(setting Setting) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if name, ok := setting.match(key); ok && name != wildcard && s[key] != "" {
			names = append(names, name)
		}
	}
	return names
}

// All returns [Known], with each wildcard followed by the keys set under it.
func (s Settings) All() (all []Setting) {
	for _, setting := range Known() {
		all = append(all, setting)
		for _, name := range s.Names(setting) {
			all = append(all, setting.For(name))
		}
	}
	return all
}
