package ledger

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/cache"
	"github.com/fleetfs/fleet/internal/durable"
)

// indexFile is a cache that leads from a subject, or a kind of subject, to the
// kept packs that hold it. The node writes it before them, so it never lacks one.
const (
	indexFile  = "index"
	indexAbout = "ledger index 2"
	// everyPack is the key of them all. Like a dated one, it is no subject.
	everyPack = " "
)

// datedKey returns the key of the packs that may hold a subject with this prefix.
// Each value is the stamp of the newest such record, a space and the pack.
func datedKey(prefix string) string {
	if kind, _, whole := strings.Cut(prefix, "/"); whole {
		return "\t" + kind + "/"
	}
	return "\t"
}

func addToIndex(index *cache.Map, pack string, packed []*frame) {
	subjects, newest := map[string]bool{everyPack: true}, map[string]string{}
	for _, f := range packed {
		subjects[f.subject] = true
		stamp, _, _ := strings.Cut(f.name, "--")
		for _, key := range []string{datedKey(""), datedKey(f.subject)} {
			newest[key] = max(newest[key], stamp)
		}
	}
	for key := range subjects {
		index.Add(key, pack)
	}
	for key, stamp := range newest {
		index.Add(key, stamp+" "+pack)
	}
}

func (l *Ledger) withIndex(read func(cache.File)) {
	if file, err := os.Open(l.kept(indexFile)); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			read(cache.Open(file, info.Size(), indexAbout))
		}
	}
}

// packsWith looks a key up. It needs the lock.
func (l *Ledger) packsWith(key string) (packs []string) {
	if l.index == nil {
		ok := false
		l.withIndex(func(index cache.File) { packs, ok = index.Get(key) })
		if ok {
			return packs
		}
		l.index = &cache.Map{}
		l.complete(l.index, l.keptPacks())
	}
	return l.index.Get(key)
}

// complete adds the kept packs that an index lacks, and reports whether there were any.
func (l *Ledger) complete(index *cache.Map, kept []string) (grown bool) {
	indexed := index.Get(everyPack)
	slices.Sort(indexed)
	for _, pack := range kept {
		if _, found := slices.BinarySearch(indexed, pack); !found {
			addToIndex(index, pack, l.readPack(pack))
			grown = true
		}
	}
	return grown
}

// updateIndex saves the index with every kept pack in it, and those that are about to be.
func (k *keeper) updateIndex(coming []pack) error {
	index, whole := &cache.Map{}, false
	k.withIndex(func(file cache.File) { index, whole = file.Map() })
	if grown := k.complete(index, k.keptPacks()); grown || !whole || coming != nil {
		for _, p := range coming {
			addToIndex(index, p.name, p.frames)
		}
		if err := os.MkdirAll(k.kept("packs"), 0o700); err != nil {
			return err
		}
		if err := durable.Replace(k.kept(indexFile), index.Encode(indexAbout), 0o600); err != nil {
			return err
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.index = nil
	return nil
}

// mendIndex replaces an index that is gone, or was found to be damaged.
func (k *keeper) mendIndex() error {
	k.accepting.Lock()
	defer k.accepting.Unlock()
	k.mu.Lock()
	damaged := k.index != nil
	k.mu.Unlock()
	if _, err := os.Stat(k.kept(indexFile)); err == nil && !damaged {
		return nil
	}
	return k.updateIndex(nil)
}

func (l *Ledger) keptPacks() []string {
	dir, err := os.Open(l.kept("packs"))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, packSuffix) })
}

func (l *Ledger) readPack(name string) []*frame {
	data, _ := os.ReadFile(l.kept("packs", name))
	_, body := splitPack(data)
	return slices.Collect(frames(body))
}

// archived returns a subject's packed records.
func (l *Ledger) archived(subject string) []*frame { return (&packReader{Ledger: l}).about(subject) }

// A packReader keeps the last pack that it read, as records that come late are
// mostly from one.
type packReader struct {
	*Ledger
	name   string
	frames []*frame
}

func (r *packReader) about(subject string) (found []*frame) {
	for _, pack := range r.packsWith(subject) {
		if pack != r.name {
			r.name, r.frames = pack, r.readPack(pack)
		}
		for _, f := range r.frames {
			if f.subject == subject && !slices.ContainsFunc(found, func(k *frame) bool { return k.name == f.name }) {
				f.data = bytes.Clone(f.data) // or it would hold the whole pack in memory
				found = append(found, f)
			}
		}
	}
	return found
}
