package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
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
	// indexFile is a cache, with a line of "SUBJECT PACK" for each pair.
	indexFile = "index"
)

// Archive moves subjects that have ended out of the way. It changes no answer
// of About, and a new record brings a subject back. Only a node calls it, and
// best with many subjects at once.
func (l *Ledger) Archive(subjects ...string) error {
	for len(subjects) > 0 {
		var body []byte
		l.mu.Lock()
		for ; len(subjects) > 0 && len(body) < fullPack; subjects = subjects[1:] {
			for _, f := range l.subjects[subjects[0]] {
				if !f.packed {
					body = f.appendTo(body, true)
				}
			}
		}
		l.mu.Unlock()
		if err := l.writePack(body); err != nil {
			return err
		}
	}
	return l.refreshPacks()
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
	head, err := l.sign(protocol.Record{Kind: "pack", ID: id, By: "node", Fields: protocol.Fields{{Key: "sha256", Value: digest(body)}}})
	if err != nil {
		return err
	}
	return l.Fleet.WriteFile(l.packsDir()+"/"+id+packSuffix, slices.Concat(head.data, []byte("\n"), body))
}

func digest(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

func splitPack(data []byte) (head, body []byte) {
	end := bytes.Index(data, []byte("\n\n")) + 1
	return data[:end], data[min(end+1, len(data)):]
}

// refreshPacks accepts the packs that have come into the folder.
func (l *Ledger) refreshPacks() error {
	names, err := l.Fleet.Names(l.packsDir())
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	ignored := map[string]error{}
	defer l.refuse(l.packsDir(), ignored)
	for _, name := range names {
		if l.keeper.packs[name] || l.refused[name] || !strings.HasSuffix(name, packSuffix) {
			continue
		}
		if data, err := l.verifyPack(name); err == nil {
			if err := l.acceptPack(name, data); err != nil {
				return err
			}
		} else if !errors.Is(err, fs.ErrNotExist) {
			ignored[name] = err
		}
	}
	return nil
}

func (l *Ledger) verifyPack(name string) ([]byte, error) {
	data, err := l.Fleet.ReadFile(l.packsDir()+"/"+name, maxPack)
	if err != nil {
		return nil, err
	}
	head, body := splitPack(data)
	record, _, err := l.verify(head)
	if err == nil && (record.Kind != "pack" || record.ID+packSuffix != name || record.Fields.Get("sha256") != digest(body)) {
		err = errors.New("it was changed or renamed after it was signed")
	}
	return data, err
}

func (l *Ledger) acceptPack(name string, data []byte) error {
	index := l.loadIndex()
	if err := os.MkdirAll(l.kept("packs"), 0o700); err != nil {
		return err
	}
	if err := durable.Replace(l.kept("packs", name), data, 0o600); err != nil {
		return err
	}
	_, body := splitPack(data)
	packed := slices.Collect(frames(body))
	l.index = appendIndex(index, name, packed)
	if err := durable.Replace(l.kept(indexFile), l.index, 0o600); err != nil {
		return err
	}
	l.keeper.packs[name] = true
	return l.absorb(packed)
}

// absorb drops the loose copies of packed records, and the subjects that are
// left with none.
func (l *Ledger) absorb(packed []*frame) error {
	var spare []*frame
	for _, f := range packed {
		held := l.subjects[f.subject]
		if loose := l.loose[f.name]; loose != nil {
			loose.packed, spare = true, append(spare, loose)
			delete(l.loose, f.name)
		} else if held != nil && !slices.ContainsFunc(held, func(h *frame) bool { return h.name == f.name }) {
			l.hold(f)
		}
		l.keeper.announce(f.subject)
	}
	for subject, held := range l.subjects {
		if !slices.ContainsFunc(held, func(f *frame) bool { return !f.packed }) {
			delete(l.subjects, subject)
		}
	}
	if err := l.keeper.rewrite(); err != nil {
		return err
	}
	for _, f := range spare {
		l.keeper.discard(f)
	}
	return nil
}
