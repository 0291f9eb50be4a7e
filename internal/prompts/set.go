package prompts

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/skill"
)

// Values fill a prompt's placeholders.
type Values map[string]string

// A Set is the prompts as they stood at one moment. Its zero value is our defaults.
type Set struct {
	Edits map[string]string `json:"edits,omitempty"`
	// Instructions are the owner's for every fleet, and then this fleet's.
	Instructions []string `json:"instructions,omitempty"`
}

// Load returns a fleet's prompts: its own edits, over the owner's, over ours.
// Given the owner's ledger, it returns those that hold in every fleet.
func Load(l *ledger.Ledger) (Set, error) {
	ledgers, err := l.Layers()
	set := Set{Edits: map[string]string{}}
	for _, layer := range ledgers {
		for id, versions := range layer.Edited(state.PromptPrefix) {
			if text := versions.Text(); text != "" {
				set.Edits[id] = text
			}
		}
		if text := layer.Versions(state.InstructionsSubject).Text(); text != "" {
			set.Instructions = append(set.Instructions, text)
		}
	}
	return set, err
}

// For is Load for what needs no node, and must work where the home is hidden.
// There no signature can be checked, so no edit counts. fleet may be nil.
func For(fleet *fleetfs.Fleet) Set {
	dir, _ := home.Dir()
	if _, err := os.Stat(filepath.Join(dir, ledger.OwnDir)); dir == "" || err != nil {
		return Set{}
	}
	open := func() (*ledger.Ledger, error) { return ledger.Open(fleet, dir) }
	if fleet == nil {
		open = func() (*ledger.Ledger, error) { return ledger.OpenOwn(dir) }
	}
	l, err := open()
	if err != nil {
		return Set{}
	}
	set, _ := Load(l)
	return set
}

// Text returns a prompt as it is written, or "" for an unknown id.
func (s Set) Text(id string) string {
	if text, edited := s.Edits[id]; edited {
		return text
	}
	_, text := read(id)
	return text
}

// Render fills in a prompt. A value is never searched for placeholders, and a
// placeholder with no value stays as it is.
func (s Set) Render(id string, values Values) string {
	var out strings.Builder
	for rest := s.Text(id); rest != ""; {
		before, name, after, found := cutPlaceholder(rest)
		value, known := values[name]
		if found && !known {
			value = "{{" + name + "}}"
		}
		out.WriteString(before)
		out.WriteString(value)
		rest = after
	}
	return strings.TrimSpace(out.String())
}

func cutPlaceholder(text string) (before, name, after string, found bool) {
	for from := 0; ; {
		end := strings.Index(text[from:], "}}")
		if end < 0 {
			return text, "", "", false
		}
		end += from
		if start := strings.LastIndex(text[from:end], "{{"); start >= 0 {
			start += from
			return text[:start], text[start+2 : end], text[end+2:], true
		}
		from = end + 2
	}
}

// Skill returns the edits to fleet's own skill.
func (s Set) Skill() skill.Edits {
	edits := skill.Edits{}
	for id, path := range skillFiles {
		if text, edited := s.Edits[id]; edited {
			edits[path] = text + "\n"
		}
	}
	return edits
}
