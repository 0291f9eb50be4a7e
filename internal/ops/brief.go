package ops

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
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

const briefText = `You are {worker}, a worker in the fleet "{topic}". Your orchestrator is {orch}.
{where}
1. Join: fleet join {flags}{join}
2. Read your mail at the start of every turn: fleet inbox {flags}
3. Say what you are doing: fleet status {flags} busy --task "..."
4. When you finish or are stuck, report back: fleet send {flags} --to {orch} --subject "..." --body "..."
   Answer a task or question with: fleet reply {flags} ID --body "..."
5. Mark mail handled, then wait for more: fleet done {flags} --all && fleet watch {flags} --once --timeout 540
Start no agents of your own: ask {orch}. Without the fleet command, follow PROTOCOL.md in the fleet's folder.
`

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
		join = " --tool " + ShellQuote(in.Tool) + join
	}
	if in.Role != "" {
		join = " --role " + ShellQuote(in.Role) + join
	}
	flag, where := findingFleet(fleet)
	return Briefing{Worker: in.Worker, Text: strings.NewReplacer(
		"{worker}", in.Worker, "{topic}", fleet.Topic(), "{orch}", agent.Name(),
		"{where}", where, "{flags}", flag+" --as "+in.Worker, "{join}", join,
	).Replace(briefText)}, nil
}

// findingFleet says how to reach a fleet from any machine.
func findingFleet(fleet *fleetfs.Fleet) (flag, where string) {
	root, err := home.Root()
	if err == nil && protocol.CheckTopic(fleet.Topic()) == nil && samePlace(filepath.Join(root, fleet.Topic()), fleet.Dir()) {
		return "--fleet " + fleet.Topic(), fmt.Sprintf("On every machine its folder is %s under $FLEET_ROOT, or else ~/fleet/%[1]s. If it is not there yet, wait for it to sync; do not create it.", fleet.Topic())
	}
	return "--dir " + ShellQuote(fleet.Dir()), fmt.Sprintf("On %s its folder is %s. On another machine, give --dir the path of the synced copy, which `fleet fleets` may list; do not create it.", home.Machine(), fleet.Dir())
}

func requireOrchestrator(agent *fleetfs.Agent) error {
	cards, err := agent.Fleet().Cards()
	switch holder := agent.Fleet().Orchestrator(cards); {
	case err != nil || holder == agent.Name():
		return err
	case holder == "":
		return fmt.Errorf("only the orchestrator starts agents, and %s has none: take the role with `fleet join --as %s --orchestrator`", agent.Fleet().Topic(), agent.Name())
	default:
		return fmt.Errorf("only the orchestrator starts agents: ask %s", holder)
	}
}

// ShellQuote makes text one word of a POSIX shell command.
func ShellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
