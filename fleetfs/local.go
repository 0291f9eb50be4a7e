package fleetfs

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/gofrs/flock"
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

// Occupy takes a post that one process at a time may hold for the agent, and
// shows the agent as listening, until leave is called or the process ends. It
// gives a holder that is on its way out a moment, then returns false.
func (a *Agent) Occupy(ctx context.Context, post, machine string) (leave func(), ok bool) {
	lock, err := a.postLock(post)
	if err != nil {
		return nil, false
	}
	moment, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if ok, _ = lock.TryLockContext(moment, 50*time.Millisecond); !ok {
		return nil, false
	}
	listener := a.listen(ctx, machine)
	return func() {
		listener.stop()
		_ = lock.Close()
	}, true
}

// Occupied reports whether some process holds one of the agent's posts.
func (a *Agent) Occupied(post string) bool {
	lock, err := a.postLock(post)
	if err != nil {
		return false
	}
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

func (a *Agent) postLock(post string) (*flock.Flock, error) {
	return a.fleet.lockFile(LocalDir + "/posts/" + a.name + "." + post)
}
