package tasks

import (
	"path/filepath"

	"github.com/fleetfs/fleet/internal/state"
)

// Files is the directory, in its host's home, of all that a task leaves there.
type Files string

// FilesOf returns where a task's files are.
func FilesOf(home, topic string, task *state.Task) Files {
	return Files(filepath.Join(home, "tasks", topic, task.Name+"."+Short(task.ID)))
}

// Short returns enough of an id to tell it from the others of one task.
func Short(id string) string { return id[:min(len(id), 6)] }

// Path returns one of the files.
func (f Files) Path(name string) string { return filepath.Join(string(f), name) }

// Transcript is the conversation, as text.
func (f Files) Transcript() string { return f.Path("transcript.log") }

// Told holds each run's instructions, tools and messages, one [Telling] on each line.
func (f Files) Told() string { return f.Path("told.jsonl") }

// A Telling is one text that was sent to a model, or the tools that it was offered.
type Telling struct {
	Attempt string   `json:"attempt"`
	As      string   `json:"as"`
	Prompts []string `json:"prompts,omitempty"`
	Text    string   `json:"text,omitempty"`
	Tools   []string `json:"tools,omitempty"`
}

// How a telling was sent.
const (
	AsInstructions = "instructions"
	AsMessage      = "message"
	AsTool         = "tool"  // one tool's description
	AsTools        = "tools" // all that the coding tool says that it offers
	AsLacks        = "lacks" // what was switched off
)
