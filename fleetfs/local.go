package fleetfs

import (
	"bytes"
	"encoding/json"
)

const maxLocal = 16 << 20

// A Local is a value that one machine keeps about a fleet, and never syncs.
// One that is missing or unreadable is the zero value.
type Local[T any] struct {
	Fleet *Fleet
	// Name is a slash-separated path under LocalDir.
	Name string
	// Durable makes each update survive a power cut, at the cost of a flush.
	Durable bool
}

func (l Local[T]) desk() string { return LocalDir + "/" + l.Name }
func (l Local[T]) path() string { return l.desk() + "/value.json" }

// Dir returns the directory in which each update causes a file event.
func (l Local[T]) Dir() string { return l.Fleet.Path(l.desk()) }

// Read returns the value. It takes no lock.
func (l Local[T]) Read() T {
	value, _ := l.read()
	return value
}

func (l Local[T]) read() (value T, data []byte) {
	data, err := l.Fleet.ReadFile(l.path(), maxLocal)
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), nil
	}
	return value, data
}

// Update changes the value, losing no concurrent update. It writes nothing if
// change fails or changes nothing. An agent may act inside change.
func (l Local[T]) Update(change func(*T) error) error {
	return l.Fleet.withDesk(l.desk(), func(w writer, _ []string) error {
		value, before := l.read()
		if err := change(&value); err != nil {
			return err
		}
		after, err := json.Marshal(value)
		switch {
		case err != nil || bytes.Equal(before, after):
			return err
		case l.Durable:
			return w.put(l.path(), after)
		}
		return w.putHint(l.path(), after)
	})
}
