// Package preface gathers what comes before the brief in a run's first message:
// the person's instructions, memory and skills.
package preface

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/skills"
)

// A Reader says what a run is to be told.
type Reader struct {
	Memory bool
	// Skills are listed for a Tool that works in Checkout.
	Skills         bool
	Tool, Checkout string
}

// A Preface is some prompts, filled in.
type Preface struct {
	Prompts []string
	Texts   []string
}

// Build returns a run's preface. With an error it still holds all that could be read.
func Build(l *ledger.Ledger, set prompts.Set, reader Reader) (p Preface, problems error) {
	add := func(id, name, value string) {
		if value != "" {
			p.Prompts, p.Texts = append(p.Prompts, id), append(p.Texts, set.Render(id, prompts.Values{name: value}))
		}
	}
	add("start.instructions", "instructions", strings.Join(set.Instructions, "\n\n"))
	if reader.Memory {
		var stores []memory.Store
		if stores, problems = memory.Layers(l); problems == nil {
			files := stores[1].Files()
			add("memory.own", "memory", stores[0].Read("").Text)
			add("memory.fleet", "memory", files[0].Text)
			add("memory.topics", "topics", listTopics(files[1:]))
		}
	}
	if reader.Skills {
		offered, err := skills.Offer(l, reader.Checkout, reader.Tool)
		problems = errors.Join(problems, err)
		add("start.skills", "skills", listSkills(offered))
	}
	return p, problems
}

// listTopics gives each topic's first words, as a sign of what it holds.
func listTopics(files []memory.File) string {
	const longest = 80
	var lines []string
	for _, file := range files {
		first, _, _ := strings.Cut(file.Text, "\n")
		lines = append(lines, fmt.Sprintf("- %s: %.*q", file.Topic, longest, strings.TrimLeft(first, "#- ")))
	}
	return strings.Join(lines, "\n")
}

func listSkills(offered []skills.Skill) string {
	var lines []string
	for _, skill := range offered {
		lines = append(lines, fmt.Sprintf("- %s, in %q: %q", skill.Name, skill.Path, skill.Description))
	}
	return strings.Join(lines, "\n")
}
