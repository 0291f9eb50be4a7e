package ledger

import (
	"bytes"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A pack is a signed record that holds the hash of what follows it, an empty
// line, and frames. Its signer vouches for them, so a machine that is paired
// later still gets the history of one that has been removed.
const (
	packSuffix = ".pack"
	fullPack   = 4 << 20
	maxPack    = 256 << 20
)

// Archive moves subjects that have ended out of the way. It changes no answer
// of About, and a new record brings a subject back. Only a node calls it, and
// best with many subjects at once.
func (l *Ledger) Archive(subjects ...string) error {
	for len(subjects) > 0 {
		var body []byte
		for ; len(subjects) > 0 && len(body) < fullPack; subjects = subjects[1:] {
			l.mu.Lock()
			for _, f := range l.subjects[subjects[0]] {
				if !f.packed {
					body = f.appendTo(body, true)
				}
			}
			l.mu.Unlock()
		}
		if err := l.writePack(body); err != nil {
			return err
		}
	}
	return l.keeper.refreshPacks()
}

// Import signs records that were made at another time. With archive they go
// straight into a pack, as if they had ended there. Without, they are not flushed.
func (l *Ledger) Import(entries []state.Entry, archive bool) error {
	var body []byte
	for _, entry := range entries {
		f, err := l.signAbout(entry.Subject, entry.Record)
		if err == nil && archive {
			body = f.appendTo(body, true)
		} else if err == nil {
			err = l.Fleet.WriteHint(l.looseDir()+"/"+f.name, f.data)
		}
		if err != nil {
			return err
		}
	}
	return l.writePack(body)
}

func (l *Ledger) writePack(body []byte) error {
	if body == nil {
		return nil
	}
	id := protocol.NewID()
	head, err := l.sign(protocol.Record{
		Kind: "pack", ID: id, By: state.ByNode, Fields: protocol.Fields{{Key: "sha256", Value: protocol.Hash(body)}},
	})
	if err != nil {
		return err
	}
	return l.Fleet.WriteFile(l.packsDir()+"/"+id+packSuffix, slices.Concat(head.data, []byte("\n"), body))
}

func splitPack(data []byte) (head, body []byte) {
	end := bytes.Index(data, []byte("\n\n")) + 1
	return data[:end], data[min(end+1, len(data)):]
}
