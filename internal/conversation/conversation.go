// Package conversation ties an agent's name to the conversation, in Claude Code
// or Codex, that joined under it. Hooks and commands then know who they are.
package conversation

import (
	"os"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/proc"
)

// A Tool is a program that holds conversations, named as on a card.
type Tool string

// The tools whose conversations can be told apart.
const (
	Claude Tool = "claude-code"
	Codex  Tool = "codex"
)

const (
	claudeIDVariable = "CLAUDE_CODE_SESSION_ID"
	codexIDVariable  = "CODEX_THREAD_ID"

	// SupervisedVariable is set for a run that a node supervises. The node
	// names that agent and brings its mail, so nothing here applies to it.
	SupervisedVariable = "FLEET_SUPERVISED"
)

// A Conversation is one thread of talk in a tool. The zero value stands for
// anything else: a person's shell, a script, a tool that gives no id.
type Conversation struct {
	Tool    Tool    `json:"tool"`
	ID      string  `json:"id"`
	Process proc.ID `json:"process,omitzero"`
	// Loose means that ID may be out of date, and Process is the better guide.
	// Claude Code takes a new id at /clear, and does not tell its MCP servers.
	Loose bool `json:"loose,omitempty"`
}

// Is reports whether two sightings are of one conversation.
func (c Conversation) Is(other Conversation) bool {
	if (c.Loose || other.Loose) && c.Process.PID != 0 && other.Process.PID != 0 {
		return c.Process == other.Process
	}
	return c.ID != "" && c.ID == other.ID
}

// Supervised reports whether this process is part of a run that a node supervises.
func Supervised() bool { return os.Getenv(SupervisedVariable) != "" }

// OfShell returns the conversation whose shell ran this command.
func OfShell() Conversation {
	claudeID, codexID := os.Getenv(claudeIDVariable), os.Getenv(codexIDVariable)
	switch {
	case claudeID != "" && (codexID == "" || claudeIsNearer()):
		return Conversation{Tool: Claude, ID: claudeID, Process: claudeProcess()}
	case codexID != "":
		return Conversation{Tool: Codex, ID: codexID}
	}
	return Conversation{}
}

// OfServer returns the conversation that made a call to this MCP server, given
// the thread id that Codex sends with each call.
func OfServer(threadID string) Conversation {
	if threadID != "" {
		return Conversation{Tool: Codex, ID: threadID}
	}
	if id := os.Getenv(claudeIDVariable); id != "" {
		for ancestor := range proc.Ancestors() {
			if ancestor.Name != "fleet" {
				return Conversation{Tool: Claude, ID: id, Process: ancestor.ID, Loose: true}
			}
		}
		return Conversation{Tool: Claude, ID: id}
	}
	return Conversation{}
}

// OfHook returns the conversation that ran this hook, given the id in its event.
func OfHook(id string) Conversation {
	if id == os.Getenv(claudeIDVariable) {
		return Conversation{Tool: Claude, ID: id, Process: claudeProcess()}
	}
	const nearby = 3 // Codex runs a hook through at most a shell or two
	depth := 0
	for ancestor := range proc.Ancestors() {
		if isCodex(ancestor) {
			return Conversation{Tool: Codex, ID: id, Process: ancestor.ID}
		}
		depth++
		if depth == nearby {
			break
		}
	}
	return Conversation{ID: id}
}

func claudeProcess() proc.ID {
	pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	if err != nil {
		return proc.ID{}
	}
	return proc.Find(pid)
}

// claudeIsNearer settles which tool ran this command when one was started from
// the other's shell, and so both ids are in the environment.
func claudeIsNearer() bool {
	claude := claudeProcess()
	for ancestor := range proc.Ancestors() {
		if isCodex(ancestor) || ancestor.ID == claude {
			return !isCodex(ancestor)
		}
	}
	return false
}

func isCodex(process proc.Process) bool { return strings.HasPrefix(process.Name, "codex") }
