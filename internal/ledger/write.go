package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A Draft is a record that is yet to be signed.
type Draft struct {
	Subject string
	By      string // an agent's name, state.Person, or a service such as "train"
	Payload state.Payload
	// ID, if set, makes a retry safe: when the subject has a record with this id,
	// Write returns that one and writes nothing. See KeyID.
	ID string
}

// KeyID returns the id that a retry key stands for, or "" for no key.
func KeyID(by, key string) string {
	if key == "" {
		return ""
	}
	return protocol.DerivedID("key", by, key)
}

// KeyReused is the error for a retry key that comes with another request.
func KeyReused(key string) error {
	return fmt.Errorf("the key %.60q already made a different request: a new one needs a new key", key)
}

// Write signs a record for this fleet, and returns once it is on disk.
func (l *Ledger) Write(draft Draft) (state.Entry, error) {
	if draft.ID != "" {
		known := l.About(draft.Subject)
		if i := slices.IndexFunc(known, func(e state.Entry) bool { return e.ID == draft.ID }); i >= 0 {
			return known[i], nil
		}
	}
	f, err := l.signDraft(draft)
	if err != nil {
		return state.Entry{}, err
	}
	if err := l.Fleet.WriteFile(l.looseDir()+"/"+f.name, f.data); err != nil {
		return state.Entry{}, err
	}
	return l.acceptOwn(f)
}

// Commit is Write for a node that is in a hurry to act on a new record. It
// returns once the record is on disk in the home, and publish then copies it to
// the folder. If that never happens, it is put there like any that is missing.
func (l *Ledger) Commit(draft Draft) (entry state.Entry, publish func() error, err error) {
	f, err := l.signDraft(draft)
	if err != nil {
		return entry, nil, err
	}
	entry, err = f.entry(), l.acceptTogether(f)
	return entry, func() error { return l.publish(f) }, err
}

func (l *Ledger) publish(f *frame) error {
	l.mu.Lock()
	archived := f.packed
	l.mu.Unlock()
	if archived {
		return nil
	}
	return l.Fleet.WriteFile(l.looseDir()+"/"+f.name, f.data)
}

// A batch is records that go to disk in one flush.
type batch struct {
	frames []*frame
	done   chan struct{}
	err    error
}

// acceptTogether lets the records that come during one flush share the next.
func (l *Ledger) acceptTogether(f *frame) error {
	l.batching.Lock()
	first := l.batch == nil
	if first {
		l.batch = &batch{done: make(chan struct{})}
	}
	b := l.batch
	b.frames = append(b.frames, f)
	l.batching.Unlock()
	if first {
		l.mu.Lock()
		l.batching.Lock()
		l.batch = nil
		l.batching.Unlock()
		b.err = l.accept(b.frames...)
		l.mu.Unlock()
		close(b.done)
	}
	<-b.done
	return b.err
}

func (l *Ledger) signDraft(draft Draft) (*frame, error) {
	return l.signAbout(draft.Subject, protocol.Record{
		Kind: draft.Payload.RecordKind(), ID: cmp.Or(draft.ID, protocol.NewID()), By: draft.By, Fields: state.Encode(draft.Payload),
	})
}

func (l *Ledger) signAbout(subject string, record protocol.Record) (*frame, error) {
	record.Fields = append(protocol.Fields{{Key: subjectKey, Value: subject}}, record.Fields...)
	f, err := l.sign(record)
	if err = cmp.Or(checkSubject(subject), err); err != nil {
		return nil, err
	}
	f.subject = subject
	return f, nil
}

func (l *Ledger) acceptOwn(f *frame) (state.Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return f.entry(), l.accept(f)
}

// Exclusively runs write on the latest records, while no other call of it runs
// on this machine. It is for a write that depends on what was read.
func (l *Ledger) Exclusively(write func() error) error {
	if _, err := l.Self(); err != nil {
		return err
	}
	return l.Fleet.Exclusively(func() error {
		if err := l.Refresh(); err != nil {
			return err
		}
		return write()
	})
}
