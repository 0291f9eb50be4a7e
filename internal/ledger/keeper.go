package ledger

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

// journalFile holds every record of the subjects that are not archived. It is
// no cache: it is what keeps a deleted record in force.
const journalFile = "journal"

// A keeper is the part of a ledger that only the node has. A nil one keeps,
// discards and announces nothing.
type keeper struct {
	*Ledger
	hub *Hub

	// These need the ledger's lock.
	packs   map[string]bool
	missing map[string]bool // from the folder, at the last look
	torn    bool            // an append failed, and may have left half a frame
	grown   bool            // since the last look

	accepting   sync.Mutex // it is taken before the ledger's lock
	packListing fleetfs.Listing
	heardWith   string // the signers at the last look at the packs

	// These spare an idle node's polls the listing of directories.
	polled, looseInPlace, packsInPlace fleetfs.Listing
	allAccepted                        bool   // at the last poll
	adoptedWith                        string // the signers at the last adoption
}

// startKeeping mends whatever a crash left half done.
func (l *Ledger) startKeeping(hub *Hub) error {
	l.keeper = &keeper{Ledger: l, hub: hub, packs: map[string]bool{}, torn: true}
	if err := errors.Join(l.load(), l.keeper.updateIndex(nil)); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range l.keptPacks() {
		l.keeper.packs[name] = true
	}
	var packed []*frame
	for subject := range l.subjects {
		packed = append(packed, l.archived(subject)...)
	}
	spare, err := l.keeper.absorb(packed)
	l.keeper.discard(spare...)
	return err
}

// poll is Refresh for the hub, which calls it each second.
func (k *keeper) poll() error {
	names, changed, err := k.polled.Names(k.Fleet, k.looseDir())
	if err != nil || !changed && k.allAccepted {
		return err
	}
	err = k.consider(names)
	k.allAccepted = err == nil && !k.HasRefused()
	return err
}

// keep appends to the journal, and flushes it.
func (k *keeper) keep(frames []*frame) error {
	if k == nil || len(frames) == 0 {
		return nil
	}
	k.grown = true
	if k.torn {
		if err := k.rewrite(); err != nil {
			return err
		}
	}
	journal, err := os.OpenFile(k.kept(journalFile), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = journal.Write(joinFrames(frames))
		err = errors.Join(err, journal.Sync(), journal.Close())
	}
	k.torn = err != nil
	return err
}

func (k *keeper) rewrite() error {
	var held []*frame
	for _, subject := range slices.Sorted(maps.Keys(k.subjects)) {
		held = append(held, k.subjects[subject]...)
	}
	data := joinFrames(held)
	err := errors.Join(os.MkdirAll(k.kept(), 0o700), durable.Replace(k.kept(journalFile), data, 0o600))
	k.torn = err != nil
	return err
}

// discard removes the loose files of records that a kept pack holds.
func (k *keeper) discard(spare ...*frame) {
	if k == nil {
		return
	}
	for _, f := range spare {
		_ = k.Fleet.RemoveFile(k.looseDir() + "/" + f.name) // if it stays, it is only ignored
	}
}

func (k *keeper) announce(subject string) {
	if k != nil {
		k.hub.announce(Change{k.Ledger, subject})
	}
}

// restore puts back the files that were missing at the last look too: at the
// first, the pack that replaces them may still be on its way. Now and then it
// also mends the records that were changed.
func (k *keeper) restore(polls int) (err error) {
	looseNames, looseChanged, looseErr := k.looseInPlace.Names(k.Fleet, k.looseDir())
	packNames, packsChanged, packsErr := k.packsInPlace.Names(k.Fleet, k.packsDir())
	k.mu.Lock()
	compare := polls%(compareEvery*(1+len(k.loose)/1000)) == 0
	if !compare && !looseChanged && !packsChanged && !k.grown && len(k.missing) == 0 {
		k.mu.Unlock()
		return nil
	}
	k.grown = false
	missing := map[string]bool{}
	overdue := func(name string, present []string) bool {
		if _, found := slices.BinarySearch(present, name); !found {
			missing[name] = true
		}
		return missing[name] && k.missing[name]
	}
	loose, gone := maps.Clone(k.loose), map[string]bool{}
	for name := range loose {
		gone[name] = overdue(name, looseNames)
	}
	for name := range k.packs {
		if overdue(name, packNames) {
			data, readErr := os.ReadFile(k.kept("packs", name))
			err = errors.Join(err, readErr)
			if readErr == nil {
				err = errors.Join(err, k.Fleet.WriteFile(k.packsDir()+"/"+name, data))
			}
		}
	}
	k.missing = missing
	k.mu.Unlock()
	// There may be thousands, and no new record should wait for them.
	for name, f := range loose {
		if path := k.looseDir() + "/" + name; gone[name] || compare && k.differs(path, f.data) {
			err = errors.Join(err, k.Fleet.WriteFile(path, f.data))
		}
	}
	return errors.Join(looseErr, packsErr, err)
}

func (k *keeper) differs(path string, kept []byte) bool {
	data, err := k.Fleet.ReadFile(path, protocol.MaxHeader)
	return err == nil && !bytes.Equal(data, kept)
}
