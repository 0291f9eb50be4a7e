package launch

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
)

// An Outbox is a tool's input. Writing never waits, even for a tool that hangs.
type Outbox struct {
	mu      sync.Mutex
	more    sync.Cond
	waiting []byte
	closed  bool
	pipe    io.WriteCloser
}

func newOutbox(pipe io.WriteCloser) *Outbox {
	o := &Outbox{pipe: pipe}
	o.more.L = &o.mu
	go func() {
		for data := o.next(); data != nil; data = o.next() {
			_, _ = pipe.Write(data) // the run's end reports a tool that has gone
		}
	}()
	return o
}

func (o *Outbox) next() (data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.waiting == nil && !o.closed {
		o.more.Wait()
	}
	data, o.waiting = o.waiting, nil
	return data
}

func (o *Outbox) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return 0, harness.ErrExited
	}
	o.waiting = append(o.waiting, data...)
	o.more.Signal()
	return len(data), nil
}

// Lines writes each value as a line of JSON, all in one write.
func (o *Outbox) Lines(values ...any) error {
	var data []byte
	for _, value := range values {
		line, err := json.Marshal(value)
		if err != nil {
			return err
		}
		data = append(append(data, line...), '\n')
	}
	_, err := o.Write(data)
	return err
}

func (o *Outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.more.Signal()
	_ = o.pipe.Close()
}

// ReadLines hands over each line of the tool's output that is JSON. A field of
// an unexpected type is left empty, as these protocols keep growing.
func ReadLines[T any](p *Process, handle func(T)) {
	const longestLine = 64 << 20 // a line can hold an image
	lines := bufio.NewScanner(p.Output)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		var value T
		if err := json.Unmarshal(lines.Bytes(), &value); !errors.As(err, new(*json.SyntaxError)) {
			handle(value)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.Fail(harness.Failf(harness.AbnormalExit, "%s wrote a line of over %d MB", p.tool.Name, longestLine>>20))
	}
}
