package proc

import (
	"strings"
	"sync"
)

// A Tail keeps the last Size bytes that are written to it.
type Tail struct {
	Size int
	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data[max(0, len(data)-t.Size):]...)
	t.kept = t.kept[max(0, len(t.kept)-t.Size):]
	return len(data), nil
}

// String returns what is kept, as text that a record can hold.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ReplaceAll(strings.ToValidUTF8(string(t.kept), ""), "\x00", "")
}
