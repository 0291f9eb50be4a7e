package ledger

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
)

func (l *Ledger) keptPacks() (names []string) {
	entries, _ := os.ReadDir(l.kept("packs"))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), packSuffix) {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (l *Ledger) readPack(name string) []*frame {
	data, _ := os.ReadFile(l.kept("packs", name))
	_, body := splitPack(data)
	return slices.Collect(frames(body))
}

// archived returns a subject's packed records.
func (l *Ledger) archived(subject string) (found []*frame) {
	for rest := l.loadIndex(); ; {
		var more bool
		if _, rest, more = bytes.Cut(rest, []byte("\n"+subject+" ")); !more {
			return found
		}
		pack, _, _ := bytes.Cut(rest, []byte("\n"))
		for _, f := range l.readPack(string(pack)) {
			if f.subject == subject && !slices.ContainsFunc(found, func(k *frame) bool { return k.name == f.name }) {
				f.data = bytes.Clone(f.data) // or it would hold the whole pack in memory
				found = append(found, f)
			}
		}
	}
}

func (l *Ledger) loadIndex() []byte {
	if l.index == nil {
		var err error
		if l.index, err = os.ReadFile(l.kept(indexFile)); err != nil {
			l.index = l.buildIndex()
		}
	}
	return l.index
}

func (l *Ledger) buildIndex() []byte {
	index := []byte("\n")
	for _, pack := range l.keptPacks() {
		index = appendIndex(index, pack, l.readPack(pack))
	}
	return index
}

func appendIndex(index []byte, pack string, packed []*frame) []byte {
	for i, f := range packed {
		if i == 0 || packed[i-1].subject != f.subject {
			index = fmt.Appendf(index, "%s %s\n", f.subject, pack)
		}
	}
	return index
}
