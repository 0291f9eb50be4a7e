package ops

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Told is all that fleet has sent to a supervised agent, but for its tools' answers.
type Told struct {
	Task    string          `json:"task"`
	Machine string          `json:"machine"`
	Texts   []tasks.Telling `json:"texts"`
	// Skipped counts the texts, in the middle, that only its host has.
	Skipped int `json:"skipped"`
	// Tools are those of its latest run.
	Tools []string `json:"tools"`
	// Lacks lists what its coding tool can do and it cannot, and LacksTools the
	// tools of fleet that it was not offered.
	Lacks      []string `json:"lacks"`
	LacksTools []string `json:"lacks_tools"`
}

// ToldInput names a task, or the lead.
type ToldInput struct {
	Name string `json:"name"`
}

// Told returns what a task was told. Elsewhere than on its host, the middle of a
// long conversation is left out.
func (s *Session) Told(in ToldInput) (Told, error) {
	l, task, err := s.pickTask(in.Name)
	if err != nil {
		return Told{}, err
	}
	tellings, skipped, err := tasks.ReadTold(l, task)
	told := Told{Task: task.Name, Machine: task.Spawn.Machine, Texts: []tasks.Telling{}, Skipped: skipped}
	var served []string
	for _, telling := range tellings {
		switch telling.As {
		case tasks.AsTools:
			told.Tools = telling.Tools
		case tasks.AsLacks:
			told.Lacks = telling.Tools
		default:
			told.Texts, served = append(told.Texts, telling), append(served, telling.Prompts...)
		}
	}
	if len(tellings) == 0 {
		s.notify("nothing that %s was told is here; it runs on %s, and may not have started", told.Task, told.Machine)
	}
	for _, id := range prompts.IDs() {
		if name, isTool := strings.CutPrefix(id, prompts.ToolPrefix); isTool && len(tellings) > 0 && !slices.Contains(served, id) {
			told.LacksTools = append(told.LacksTools, name)
		}
	}
	told.Tools, told.Lacks, told.LacksTools = orEmpty(told.Tools), orEmpty(told.Lacks), orEmpty(told.LacksTools)
	return told, err
}
