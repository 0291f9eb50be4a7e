package ops

import (
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
)

// Keyed is the input of a verb that takes only a retry key.
type Keyed struct {
	Key string `json:"key,omitempty"`
}

// KeyedRef names a steer or a need, by its id or the start of that.
type KeyedRef struct {
	ID  string `json:"id"`
	Key string `json:"key,omitempty"`
}

// Nothing is the result of a verb that has none.
type Nothing struct{}

// byPrefix finds the one item whose id starts with what was typed.
func byPrefix[T any](what, typed string, items []T, id func(T) string) (found T, err error) {
	count := 0
	for _, item := range items {
		if typed != "" && strings.HasPrefix(id(item), typed) {
			found = item
			count++
		}
	}
	if count > 1 {
		err = fmt.Errorf("%d ids start with %.60q: give more of it", count, typed)
	} else if count == 0 {
		err = fmt.Errorf("no %s %.60q: `fleet %[1]ss` lists them", what, typed)
	}
	return found, err
}

func splitNames(lists []string) []string { return home.Words(strings.Join(lists, " ")) }

// newest returns the end of a list, and whether that left any out.
func newest[T any](items []T, limit int) ([]T, bool) {
	if limit == 0 || len(items) <= limit {
		return items, false
	}
	return items[len(items)-limit:], true
}

// orEmpty keeps an empty result an array in JSON.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
