package ledger

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// A pack is one that has been verified.
type pack struct {
	name   string
	data   []byte
	frames []*frame
}

// refreshPacks accepts the packs that have come into the folder. A new machine
// gets thousands, so they go in batches, and mostly outside the lock.
func (k *keeper) refreshPacks() error {
	const batchSize = 16 << 20
	k.accepting.Lock()
	defer k.accepting.Unlock()
	names, changed, err := k.packListing.Names(k.Fleet, k.packsDir())
	signers := k.signers()
	if err != nil || !changed && signers == k.heardWith {
		return err
	}
	k.heardWith = ""
	k.mu.Lock()
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return k.packs[name] || !strings.HasSuffix(name, packSuffix) })
	k.mu.Unlock()
	var batch []pack
	size, ignored := 0, map[string]error{}
	for i, name := range names {
		if p, err := k.verifyPack(name); err == nil {
			batch, size = append(batch, p), size+len(p.data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			ignored[name] = err
		}
		if size >= batchSize || batch != nil && i == len(names)-1 {
			if err := k.acceptPacks(batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	k.heardWith = signers
	k.mu.Lock()
	defer k.mu.Unlock()
	k.refuse(k.packsDir(), ignored)
	return nil
}

// signers changes when a pack that was refused deserves another hearing. It is never "".
func (k *keeper) signers() string {
	words := []string{"signers"}
	if known, err := k.Roster(); err == nil {
		for _, machine := range append([]roster.Machine{known.Self}, known.Machines...) {
			words = append(words, string(machine.Kind), string(machine.Key))
		}
	}
	return strings.Join(words, " ")
}

func (k *keeper) verifyPack(name string) (pack, error) {
	data, err := k.Fleet.ReadFile(k.packsDir()+"/"+name, maxPack)
	if err != nil {
		return pack{}, err
	}
	head, body := splitPack(data)
	k.mu.Lock()
	record, _, err := k.verify(head)
	k.mu.Unlock()
	if err != nil {
		return pack{}, err
	}
	if record.Kind != "pack" || record.ID+packSuffix != name || record.Fields.Get("sha256") != protocol.Hash(body) {
		return pack{}, errors.New("it was changed or renamed after it was signed")
	}
	return pack{name, data, slices.Collect(frames(body))}, nil
}

func (k *keeper) acceptPacks(batch []pack) error {
	if err := k.updateIndex(batch); err != nil {
		return err
	}
	var copies errgroup.Group
	copies.SetLimit(16) // the file system flushes them together
	var packed []*frame
	for _, p := range batch {
		packed = append(packed, p.frames...)
		copies.Go(func() error { return durable.Replace(k.kept("packs", p.name), p.data, 0o600) })
	}
	if err := copies.Wait(); err != nil {
		return err
	}
	k.mu.Lock()
	for _, p := range batch {
		k.packs[p.name] = true
		if k.index != nil { // it was made from the packs before these
			addToIndex(k.index, p.name, p.frames)
		}
	}
	spare, err := k.absorb(packed)
	k.mu.Unlock()
	k.discard(spare...) // there may be hundreds, and no new record should wait for them
	return err
}

// absorb drops the loose copies of packed records, and the subjects that are
// left with none. It returns those whose files can now go.
func (k *keeper) absorb(packed []*frame) (spare []*frame, err error) {
	changed := k.torn
	for i, f := range packed {
		held := k.subjects[f.subject]
		if loose := k.loose[f.name]; loose != nil {
			loose.packed, spare, changed = true, append(spare, loose), true
			delete(k.loose, f.name)
		} else if held != nil && !slices.ContainsFunc(held, func(h *frame) bool { return h.name == f.name }) {
			f.data, changed = slices.Clone(f.data), true // or it would hold the whole pack in memory
			k.hold(f)
		}
		if i == len(packed)-1 || packed[i+1].subject != f.subject {
			k.announce(f.subject)
		}
	}
	for subject, held := range k.subjects {
		if !slices.ContainsFunc(held, func(f *frame) bool { return !f.packed }) {
			delete(k.subjects, subject)
		}
	}
	if changed {
		if err := k.rewrite(); err != nil {
			return nil, err
		}
	}
	return spare, nil
}
