package hook

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/wake"
)

// An event is what a tool writes to a hook's standard input.
type event struct {
	Name    conversation.Event `json:"hook_event_name"`
	Session string             `json:"session_id"`
	Dir     string             `json:"cwd"`
	// Subagent is set when a helper inside the conversation caused the event.
	Subagent string `json:"agent_id"`

	Source     string            `json:"source"`
	Reason     string            `json:"reason"`
	Prompt     string            `json:"prompt"`
	Tool       string            `json:"tool_name"`
	ToolInput  json.RawMessage   `json:"tool_input"`
	Background []json.RawMessage `json:"background_tasks"`
}

// fromPerson reports whether a person wrote the prompt. Wake-ups, background
// tasks and timers also arrive as prompts.
func (e event) fromPerson() bool {
	return (e.Source == "" || e.Source == "user" || e.Source == "sdk") &&
		!strings.Contains(e.Prompt, wake.Mark) && !strings.HasPrefix(e.Prompt, "<task-notification>")
}

// editedPaths returns the absolute paths that the tool call wrote.
func (e event) editedPaths() (paths []string) {
	var input struct {
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Patch    string `json:"command"`
	}
	if !slices.Contains([]string{"Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch"}, e.Tool) {
		return nil
	}
	_ = json.Unmarshal(e.ToolInput, &input) // any other shape names no path
	for _, path := range append(patchedPaths(input.Patch), input.File, input.Notebook) {
		if filepath.IsAbs(path) {
			paths = append(paths, filepath.Clean(path))
		} else if path != "" {
			paths = append(paths, filepath.Join(e.Dir, path))
		}
	}
	return paths
}

// patchedPaths reads the headers of a patch in Codex's format.
func patchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, header); ok {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

// A reply is what a hook writes back. Both tools read the same shape.
type reply struct {
	// ToPerson is shown in the terminal, and not to the model.
	ToPerson string `json:"systemMessage,omitempty"`
	ToModel  struct {
		Event conversation.Event `json:"hookEventName"`
		Text  string             `json:"additionalContext"`
	} `json:"hookSpecificOutput,omitzero"`
}
