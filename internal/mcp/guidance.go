package mcp

import (
	"io"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// addMemory offers the tools with which an agent keeps the memory.
func (s *server) addMemory() {
	add(s, "remember", quick(call.Remember), view.MemoryChanges)
	add(s, "forget", quick(call.Forget), view.MemoryChanges)
	s.addMemoryReading()
}

func (s *server) addMemoryReading() { add(s, "memory_read", quick(call.Memory), view.Memory) }

// addPrompts offers a person's own client the prompts.
func (s *server) addPrompts() {
	add(s, "prompt_get", quick(promptOrList), promptOrListText)
	add(s, "prompt_set", slow(call.SetPrompt), func(w io.Writer, edited ops.Edited) {
		view.Warnings(w, edited.Warnings)
		view.Edited(w, edited)
	})
	add(s, "session_prompt_get", quick(call.Told), view.Told)
}

type promptInput struct {
	ID      string `json:"id,omitempty"`
	Default bool   `json:"default,omitempty"`
}

type promptResult struct {
	one  ops.Prompt
	rows []ops.PromptRow
}

func promptOrList(c call, in promptInput) (result promptResult, err error) {
	if in.ID == "" {
		result.rows, err = c.Prompts()
	} else {
		result.one, err = c.Prompt(ops.PromptInput{ID: in.ID, Default: in.Default})
	}
	return result, err
}

func promptOrListText(w io.Writer, result promptResult) {
	if result.rows != nil {
		view.Prompts(w, result.rows)
	} else {
		view.Prompt(w, result.one)
	}
}
