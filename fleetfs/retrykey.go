package fleetfs

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// ErrKeyReused is wrapped when a retry key has sent something else.
var ErrKeyReused = errors.New("a new message needs a new key")

// A keyReceipt remembers on the sender's desk what a retry key sent. The
// inboxes alone cannot tell: while a move to done/ syncs, a message is nowhere.
type keyReceipt struct {
	Sent        Sent   `json:"sent"`
	Fingerprint string `json:"fingerprint"`
}

func receiptPath(w writer, id string) string { return w.desk + "/keys/" + id }

func (r *keyReceipt) save(w writer) error {
	if r == nil {
		return nil
	}
	return putReceipt(w, receiptPath(w, r.Sent.ID), r)
}

func putReceipt[T any](w writer, path string, receipt T) error {
	data, err := json.Marshal(receipt)
	if err != nil {
		return err
	}
	defer w.expireReceipts()
	return w.put(path, data)
}

// expireReceipts clears every desk once a day, since a retired agent never comes back to its own.
func (w writer) expireReceipts() {
	const day, sweptPath = 24 * time.Hour, LocalDir + "/keys-swept"
	const keptFor = 30 * day
	if swept, err := w.root.Stat(sweptPath); err == nil && time.Since(swept.ModTime()).Abs() < day || w.putHint(sweptPath, nil) != nil {
		return
	}
	for _, desks := range []string{LocalDir + "/agents", LocalDir + "/once"} {
		names, _ := w.Names(desks)
		for _, name := range names {
			durable.Expire(w.dir, desks+"/"+name+"/keys", keptFor)
		}
	}
}

func loadReceipt(w writer, id string) (receipt keyReceipt, ok bool) {
	data, err := w.ReadFile(receiptPath(w, id), protocol.MaxBody)
	return receipt, err == nil && json.Unmarshal(data, &receipt) == nil
}

// applyKey takes from a send, the first parcel in box, whatever an earlier
// attempt has done: on this machine, or on another.
func (a *Agent) applyKey(w writer, draft Draft, box *outbox, sent *Sent) error {
	first := &box.Parcels[0]
	reused := fmt.Errorf("the key %.60q already sent a different message, %s: %w", draft.Key, sent.ID, ErrKeyReused)
	fingerprint := protocol.DerivedID(append(slices.Sorted(slices.Values(draft.To)), contentOf(first.Message), draft.gist)...)
	if receipt, ok := loadReceipt(w, sent.ID); ok {
		if receipt.Fingerprint != fingerprint {
			return reused
		}
		sent.To, sent.Repeated = receipt.Sent.To, true
		return nil
	}
	if _, err := w.root.Lstat(outboxPath(w, sent.ID)); err == nil { // its replay has just failed
		return fmt.Errorf("the first send with the key %.60q is saved, and goes out as soon as it can be written", draft.Key)
	}
	box.Receipt = &keyReceipt{*sent, fingerprint}

	history := w.History()
	defer history.Close()
	first.To = nil
	for _, to := range sent.To {
		earlier := history.mailbox(to).find(byID(sent.ID))
		switch {
		case len(earlier) == 0:
			first.To = append(first.To, to)
		case contentOf(earlier[0].Message) != contentOf(first.Message):
			return reused
		default:
			first.Message.Created = earlier[0].Created // so a copy still on its way is the same file
		}
	}
	sent.Repeated = len(first.To) == 0
	return nil
}

// contentOf hashes what a message says, leaving out when and to whom.
func contentOf(m protocol.Message) string {
	return protocol.DerivedID(m.From, string(m.Type), m.Subject, m.ReplyTo, fmt.Sprint(m.Attachments), m.Body)
}

// Once runs act unless it has succeeded under the caller's key on this machine,
// in which case it returns the first result. It keeps a late retry of a change
// from undoing the changes since. An empty key always acts.
func Once[Result any](f *Fleet, caller, verb, key string, act func() (Result, error)) (result Result, err error) {
	if key == "" {
		return act()
	}
	err = f.withDesk(LocalDir+"/once/"+caller, func(w writer, _ []string) error {
		path := receiptPath(w, protocol.DerivedID(verb, key))
		if data, err := w.ReadFile(path, maxSeenFile); err == nil {
			return json.Unmarshal(data, &result)
		}
		if result, err = act(); err != nil {
			return err
		}
		return putReceipt(w, path, result)
	})
	return result, err
}
