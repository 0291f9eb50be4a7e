package ops

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/preface"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/protocol"
)

// BriefInput describes a worker that the orchestrator is about to start.
type BriefInput struct {
	Worker string `json:"worker"`
	Role   string `json:"role,omitempty"`
	Tool   string `json:"tool,omitempty"`
	Force  bool   `json:"force,omitempty"`
}

// Briefing is the closing part of a new worker's first prompt.
type Briefing struct {
	Worker string `json:"worker"`
	Text   string `json:"text"`
}

// Brief returns what a new worker must be told. Only the orchestrator may ask.
func (s *Session) Brief(in BriefInput) (Briefing, error) {
	agent, err := s.Agent()
	if err != nil {
		return Briefing{}, err
	}
	fleet := agent.Fleet()
	if err := requireOrchestrator(agent); err != nil {
		return Briefing{}, err
	}
	join := ""
	if _, err := fleet.Card(in.Worker); err != nil {
		if err := protocol.CheckNewName(in.Worker); err != nil {
			return Briefing{}, err
		}
	} else if in.Force {
		join = " --force"
	} else {
		return Briefing{}, fmt.Errorf("the name %s is taken: pick another, or give it to a new worker with --force", in.Worker)
	}
	if err := cmp.Or(protocol.CheckText("role", in.Role, protocol.MaxLine), protocol.CheckText("tool", in.Tool, protocol.MaxLine)); err != nil {
		return Briefing{}, err
	}
	if in.Tool != "" {
		join = " --tool " + proc.Quote(in.Tool) + join
	}
	if in.Role != "" {
		join = " --role " + proc.Quote(in.Role) + join
	}
	words := prompts.For(fleet)
	flag, where := findingFleet(fleet, words)
	opening, _ := preface.Build(nil, words, preface.Reader{}) // the instructions alone, which need no ledger
	text := words.Render("brief.worker", prompts.Values{
		"worker": in.Worker, "topic": fleet.Topic(), "orch": agent.Name(), "where": where,
		"flags": flag + " --as " + in.Worker, "join": join,
	})
	return Briefing{Worker: in.Worker, Text: strings.Join(append(opening.Texts, text), "\n\n") + "\n"}, nil
}

// findingFleet says how to reach a fleet from any machine.
func findingFleet(fleet *fleetfs.Fleet, words prompts.Set) (flag, where string) {
	root, err := home.Root()
	if err == nil && protocol.CheckTopic(fleet.Topic()) == nil && isUnder(root, fleet) {
		return "--fleet " + fleet.Topic(), words.Render("brief.root", prompts.Values{"topic": fleet.Topic()})
	}
	return "--dir " + proc.Quote(fleet.Dir()), words.Render("brief.dir", prompts.Values{"machine": home.Machine(), "dir": fleet.Dir()})
}
