// Package memory reads and changes what agents remember: the owner's own notes,
// and each fleet's. Both are signed records, which fold into Markdown files.
package memory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/leaks"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// MainFile is what a fleet's main file is called.
const MainFile = "MEMORY.md"

// A Store is one memory: the owner's own, which is one file, or a fleet's.
type Store struct {
	Ledger   *ledger.Ledger
	Settings home.Settings
	// Secrets are refused, besides this machine's and any of a known shape.
	Secrets []leaks.Secret
	// By signs the changes.
	By string
	// Batch, if set, lets the changes be undone together.
	Batch string
	// AddOnly refuses to change or remove a line.
	AddOnly bool
}

// Open returns the memory that goes with a fleet's ledger, or with the owner's.
func Open(l *ledger.Ledger) (Store, error) {
	records, err := l.Memory()
	return Store{Ledger: records}, err
}

// Layers returns the owner's memory and then, given a fleet's ledger, the fleet's.
func Layers(l *ledger.Ledger) (stores []Store, err error) {
	layers, err := l.Layers()
	for _, layer := range layers {
		store, err := Open(layer)
		if err != nil {
			return nil, err
		}
		stores = append(stores, store)
	}
	return stores, err
}

// A File is one Markdown file of a memory.
type File struct {
	Own   bool   `json:"own"`
	Topic string `json:"topic"`
	Text  string `json:"text"`
	Size  int    `json:"characters"`
	Cap   int    `json:"cap"`

	lines []state.Line
}

// Name is how a file is spoken of.
func Name(own bool, topic string) string {
	switch {
	case own:
		return "own memory"
	case topic == "":
		return MainFile
	}
	return topic + ".md"
}

// Base names the file's lines, for [Store.Save]. It is never empty.
func (f File) Base() string {
	ids := make([]string, len(f.lines))
	for i, line := range f.lines {
		ids[i] = line.ID
	}
	return cmp.Or(strings.Join(ids, " "), emptyBase)
}

const emptyBase = "empty"

// Topic returns the topic that a name, as someone typed it, stands for.
func Topic(name string) (string, error) {
	const longest = 60
	topic := protocol.Slug(strings.TrimSuffix(strings.ToLower(name), ".md"))
	if name != "" && topic == "" || len(topic) > longest {
		return "", fmt.Errorf("bad topic %.70q: use up to %d letters from a to z, digits and dashes", name, longest)
	} else if topic == "memory" {
		return "", nil
	}
	return topic, nil
}

// Files returns the main file, even if it is empty, and then the topics.
func (s Store) Files() []File {
	lines := s.fold().Files
	files := []File{s.file(lines[""], "")}
	for _, topic := range slices.Sorted(maps.Keys(lines)) {
		if topic != "" {
			files = append(files, s.file(lines[topic], topic))
		}
	}
	return files
}

// Read returns one file, which is empty if it does not exist.
func (s Store) Read(topic string) File { return s.file(s.fold().Files[topic], topic) }

func (s Store) file(lines []state.Line, topic string) File {
	text := strings.Join(texts(lines), "\n")
	return File{
		Own: s.Ledger.Private(), Topic: topic, Text: text, Size: utf8.RuneCountInString(text),
		Cap: s.Settings.Int(capOf(topic)), lines: lines,
	}
}

func texts(lines []state.Line) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = line.Text
	}
	return all
}
