package ledger

import (
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A post is a signed file that its machine rewrites: posts/KIND--ID.yml. It is
// for what changes often and is only shown. No node keeps a copy, and an old one
// can come back, so nothing irreversible may rest on it.
func postPath(kind, id string) string { return postsDir + "/" + kind + "--" + id + ".yml" }

// Post publishes a payload under an id that no other machine uses.
func (l *Ledger) Post(id string, payload state.Payload) error {
	f, err := l.sign(protocol.Record{Kind: payload.RecordKind(), ID: id, By: state.ByNode, Fields: state.Encode(payload)})
	if err != nil {
		return err
	}
	return l.Fleet.WriteHint(postPath(payload.RecordKind(), id), f.data)
}

// Unpost removes one of this machine's posts.
func Unpost[T state.Payload](l *Ledger, id string) error {
	var payload T
	return l.Fleet.RemoveFile(postPath(payload.RecordKind(), id))
}

// Posted returns what a device has posted under an id.
func Posted[T state.Payload](l *Ledger, device, id string) (payload T, ok bool) {
	if !protocol.ValidID(id) {
		return payload, false
	}
	data, err := l.Fleet.ReadFile(postPath(payload.RecordKind(), id), protocol.MaxHeader)
	if err != nil {
		return payload, false
	}
	l.mu.Lock()
	record, signer, err := l.verify(data)
	l.mu.Unlock()
	if err != nil || signer != device || record.ID != id {
		return payload, false
	}
	return state.Decode[T](state.Entry{Record: record})
}
