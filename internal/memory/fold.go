package memory

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// whole replays all of the history.
func (s Store) whole() *state.Memory { return state.FoldMemory(s.Ledger.History(state.MemorySubject)) }

// fold replays only what is not archived, on a checkpoint of the rest, where that
// gives the same files. It leaves out no record whose id, batch or retry key starts
// with one of names.
func (s Store) fold(names ...string) *state.Memory {
	summary, live := s.Ledger.Split("checkpoint-1", summarise)
	checkpoint, archived := parseSummary(string(summary))
	if !slices.ContainsFunc(names, func(name string) bool { return name != "" && strings.Contains(archived, " "+name) }) {
		if m, ok := checkpoint.Extend(live); ok {
			return m
		}
	}
	return s.whole()
}

// A summary has a line with the checkpoint's order and what it awaits, one with the
// names of its records, and then its files' lines, each after its topic and id.
func summarise(entries []state.Entry) (data []byte) {
	m := state.FoldMemory(entries)
	checkpoint := m.Checkpoint()
	var names []string
	for _, change := range m.Changes {
		names = append(names, change.ID, change.Batch)
	}
	for _, undo := range m.Undos {
		names = append(names, undo.Key)
	}
	data = fmt.Appendf(data, "%d %s\n %s\n", checkpoint.Order, asWords(checkpoint.Awaited), asWords(names))
	for topic, lines := range checkpoint.Files {
		for _, line := range lines {
			data = append(data, strconv.Quote(topic)+line.ID+" "+line.Text+"\n"...)
		}
	}
	return data
}

// asWords makes one line, whatever the records held.
func asWords(texts []string) string {
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

func parseSummary(text string) (c state.Checkpoint, names string) {
	head, text, _ := strings.Cut(text, "\n")
	names, text, _ = strings.Cut(text, "\n")
	order, awaited, _ := strings.Cut(head, " ")
	c.Order, _ = strconv.Atoi(order)
	c.Awaited, c.Files = strings.Fields(awaited), map[string][]state.Line{}
	for line := range strings.Lines(text) {
		quoted, _ := strconv.QuotedPrefix(line)
		topic, _ := strconv.Unquote(quoted)
		id, text, _ := strings.Cut(strings.TrimSuffix(line[len(quoted):], "\n"), " ")
		c.Files[topic] = append(c.Files[topic], state.Line{ID: id, Text: text})
	}
	return c, names
}
