package audit

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// fields are the flat lines of a record, or of a message's front matter.
type fields map[string]string

func parseFields(text string) fields {
	parsed := fields{}
	for line := range strings.Lines(text) {
		if key, value, found := strings.Cut(strings.TrimSpace(line), ": "); found && value != "null" {
			if strings.HasPrefix(value, `"`) {
				_ = json.Unmarshal([]byte(value), &value)
			}
			parsed[key] = value
		}
	}
	return parsed
}

// filesIn returns the contents of the files that match a pattern, by name.
func filesIn(pattern ...string) map[string][]byte {
	files := map[string][]byte{}
	paths, _ := filepath.Glob(filepath.Join(pattern...))
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && !strings.HasPrefix(filepath.Base(path), ".") {
			files[filepath.Base(path)] = data
		}
	}
	return files
}

// unpack adds the files of a pack's body to a set. Each follows a line of words,
// of which one is its name and one its size.
func unpack(into map[string][]byte, body []byte, nameAt, sizeAt int) {
	for {
		line, rest, _ := bytes.Cut(bytes.TrimLeft(body, "\n"), []byte("\n"))
		words := strings.Fields(string(line))
		if len(words) <= max(nameAt, sizeAt) {
			return
		}
		size, err := strconv.Atoi(words[sizeAt])
		if err != nil || size > len(rest) {
			return
		}
		into[words[nameAt]], body = rest[:size], rest[size:]
	}
}

// readRecords returns a fleet's signed records, loose and packed.
func readRecords(fleet string) (records []fields) {
	files := filesIn(fleet, "records", "signed", "*.yml")
	for _, pack := range filesIn(fleet, "records", "packs", "*.pack") {
		_, body, _ := bytes.Cut(pack, []byte("\n\n"))
		unpack(files, body, 1, 4)
	}
	for _, data := range files {
		records = append(records, parseFields(string(data)))
	}
	return records
}

// readHandled returns the files of the mail that an agent has handled.
func readHandled(fleet, agent string) map[string][]byte {
	files := filesIn(fleet, "inbox", agent, "done", "*.md")
	for _, pack := range filesIn(fleet, "archive", agent, "*.txt") {
		if start := bytes.Index(pack, []byte("\n=== ")); start >= 0 {
			unpack(files, pack[start:], 2, 1)
		}
	}
	return files
}
