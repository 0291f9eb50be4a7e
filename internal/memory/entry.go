package memory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// An entry is a line, with the indented lines that follow it.

// asEntry returns text as one item of a list.
func asEntry(text string) (lines []string) {
	for line := range strings.Lines(withoutBullet(text)) {
		if line = strings.TrimRight(line, " \t\r\n"); lines == nil {
			lines = []string{"- " + line}
		} else if line != "" {
			lines = append(lines, "  "+strings.TrimPrefix(line, "  "))
		}
	}
	return lines
}

func withoutBullet(text string) string {
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(text, " \t\r\n"), "- "), "* "))
}

func entries(lines []state.Line) (all [][]state.Line) {
	for _, line := range lines {
		indented := strings.HasPrefix(line.Text, " ") || strings.HasPrefix(line.Text, "\t")
		if last := len(all) - 1; indented && last >= 0 {
			all[last] = append(all[last], line)
		} else if line.Text != "" {
			all = append(all, []state.Line{line})
		}
	}
	return all
}

// plain leaves out what a model may not copy faithfully.
func plain(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(withoutBullet(text)), " "))
}

// ErrNoEntry is wrapped when no entry holds a text.
var ErrNoEntry = errors.New("no entry")

// findEntry returns the entry that is the text, or else the only one that holds it.
func (s Store) findEntry(m *state.Memory, text string, topics ...string) (topic string, entry []state.Line, err error) {
	wanted, where := plain(text), "the fleet's memory"
	if wanted == "" {
		return "", nil, errors.New("give some words of the entry")
	}
	if len(topics) == 1 || s.Ledger.Private() {
		where = Name(s.Ledger.Private(), strings.Join(topics, ""))
	}
	if len(topics) == 0 {
		topics = slices.Sorted(maps.Keys(m.Files))
	}
	var holders []string
	for _, each := range topics {
		for _, candidate := range entries(m.Files[each]) {
			if have := plain(strings.Join(texts(candidate), " ")); have == wanted {
				return each, candidate, nil
			} else if strings.Contains(have, wanted) {
				topic, entry, holders = each, candidate, append(holders, fmt.Sprintf("%.80q", withoutBullet(candidate[0].Text)))
			}
		}
	}
	switch len(holders) {
	case 0:
		return "", nil, fmt.Errorf("%w of %s holds %.80q: read it, and copy some words of the entry", ErrNoEntry, where, text)
	case 1:
		return topic, entry, nil
	}
	return "", nil, fmt.Errorf("%d entries hold %.80q, such as %s: give more of the one that you mean",
		len(holders), text, strings.Join(holders[:2], " and "))
}
