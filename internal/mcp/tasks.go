package mcp

import (
	"context"
	"io"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// ServeSupervised answers an agent that this node runs. Its name, its fleet and
// its tools are fixed here, whatever it says.
func ServeSupervised(ctx context.Context, conn io.ReadWriteCloser, agent ops.Supervised) error {
	s := &server{Server: newServer(), supervised: &agent, prompts: agent.Prompts}
	s.addRoleTools()
	for _, tool := range s.offered {
		agent.Described(prompts.ToolPrefix+tool.Name, tool.Description)
	}
	return s.Run(ctx, &sdk.IOTransport{Reader: conn, Writer: conn, MaxLineLength: longestRequest})
}

func (s *server) addRoleTools() {
	switch s.supervised.Role {
	case state.LeadRole, state.OperatorRole:
		s.addLeadTools()
	case state.StandingRole:
		s.addGranted()
	case state.RefreshRole:
		s.addMemory()
	default:
		s.addWorking()
	}
}

// addWorking offers a worker's tools.
func (s *server) addWorking() {
	if !s.supervised.Inspects {
		s.addMail()
		s.addClaims()
		s.remove("status", "wait") // its node does both
	}
	recorded := func(w io.Writer, _ ops.Nothing) { view.Printf(w, "%s\n", s.prompts.Render("task.recorded", nil)) }
	add(s, "report", slow(call.Report), recorded)
	add(s, "ask_lead", slow(call.AskLead), recorded)
	if s.supervised.Kind == state.Write {
		s.addMemoryReading()
	}
}

func (s *server) remove(names ...string) {
	s.RemoveTools(names...)
	s.offered = slices.DeleteFunc(s.offered, func(tool *sdk.Tool) bool { return slices.Contains(names, tool.Name) })
}

// tailor leaves out what a supervised agent has no choice in.
func (s *server) tailor(schema *jsonschema.Schema) {
	delete(schema.Properties, "fleet")
	if schema.Properties["result"] != nil {
		schema.Properties["result"] = enum(s.supervised.Results())
	}
}

// orchestratesHere reports whether the client may be the orchestrator. Which of
// this machine's conversations it is shows only when it calls.
func (s *server) orchestratesHere() bool {
	session := &ops.Session{Dir: s.options.Dir, Topic: s.options.Topic}
	defer session.Close()
	fleet, err := session.Fleet()
	if err != nil {
		return false
	}
	cards, _ := fleet.Cards()
	holder := fleet.Orchestrator(cards)
	return slices.ContainsFunc(cards, func(card protocol.Card) bool {
		return card.Name == holder && card.Machine == home.Machine() && (s.options.As == "" || s.options.As == holder)
	})
}

// addDirecting offers the orchestrator's tools. Each checks the role again.
func (s *server) addDirecting() {
	add(s, "spawn", slow(call.Spawn), view.Task)
	add(s, "hosts", bare(call.Hosts), view.Hosts)
	add(s, "tasks", quick(call.Tasks), view.Tasks)
	add(s, "logs", quick(call.LogEnd), logEnd)
	add(s, "steer", quick(call.Steer), view.Steer)
	add(s, "steers", quick(call.Steers), view.Steers)
	add(s, "answer", slow(call.Answer), view.Task)
	add(s, "stop", slow(call.Stop), view.Task)
	add(s, "resume", slow(call.Resume), view.Task)
	s.addTrain()
}

func logEnd(w io.Writer, log ops.Log) { view.Quote(w, log.Text) }
