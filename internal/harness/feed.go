package harness

import (
	"slices"
	"sync"
)

// A Feed is the part of a [Run] that every harness shares: its events, and
// which messages have yet to go in. Emitting never blocks, so a slow reader
// cannot stall the tool or deadlock a call that it makes itself.
type Feed struct {
	events chan Event

	mu      sync.Mutex
	more    sync.Cond
	queue   []Event
	pending []Message
	inTurn  bool
	cut     bool // the last turn was interrupted, and the next has done nothing yet
	acted   bool // the agent has done something in this turn
	said    string
	closed  bool
}

// NewFeed makes a feed, which needs a [Feed.Close].
func NewFeed() *Feed {
	f := &Feed{events: make(chan Event)}
	f.more.L = &f.mu
	go f.deliver()
	return f
}

// Events implements [Run.Events].
func (f *Feed) Events() <-chan Event { return f.events }

func (f *Feed) deliver() {
	defer close(f.events)
	for closed := false; !closed; {
		f.mu.Lock()
		for len(f.queue) == 0 {
			f.more.Wait()
		}
		batch := f.queue
		f.queue, closed = nil, f.closed
		f.mu.Unlock()
		for _, event := range batch {
			f.events <- event
		}
	}
}

// Emit adds an event. It fills in the text of a [TurnEnded].
func (f *Feed) Emit(event Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch e := event.(type) {
	case Text:
		f.said, f.acted = e.Text, f.inTurn
	case ToolStarted:
		f.acted = f.inTurn
	case TurnEnded:
		e.Text = f.said
		event = e
		f.inTurn, f.acted, f.said, f.cut = false, false, "", e.Interrupted && len(f.pending) > 0
	}
	f.add(event)
}

func (f *Feed) add(event Event) {
	if !f.closed {
		f.queue = append(f.queue, event)
		f.more.Signal()
	}
}

// Hold notes a message that is about to be handed to the tool.
func (f *Feed) Hold(message Message) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return ErrExited
	}
	f.pending = append(f.pending, message)
	return nil
}

// Pending returns the messages that have yet to go in, oldest first.
func (f *Feed) Pending() []Message {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.pending)
}

// InTurn reports whether a turn is running.
func (f *Feed) InTurn() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.inTurn
}

// Take emits the [Taken] of a held message, once.
func (f *Feed) Take(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	message, held := f.remove(id)
	if !held {
		return
	}
	how := OpenedTurn
	switch {
	case f.acted:
		how = FollowedTool
	case f.cut && message.Now:
		how = CutShort
	}
	f.inTurn = true
	f.add(Taken{ID: id, How: how})
}

// Drop forgets a held message, and reports whether it was still held.
func (f *Feed) Drop(id string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, held := f.remove(id)
	return held
}

func (f *Feed) remove(id string) (Message, bool) {
	i := slices.IndexFunc(f.pending, func(m Message) bool { return m.ID == id })
	if i < 0 {
		return Message{}, false
	}
	message := f.pending[i]
	f.pending = slices.Delete(f.pending, i, i+1)
	return message, true
}

// Close emits the [Exited]. Nothing is emitted after it.
func (f *Feed) Close(failure *Failure) {
	f.mu.Lock()
	defer f.mu.Unlock()
	exited := Exited{Failure: failure}
	for _, message := range f.pending {
		exited.Untaken = append(exited.Untaken, message.ID)
	}
	f.add(exited)
	f.closed = true
}
