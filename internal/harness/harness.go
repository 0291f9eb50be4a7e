// Package harness is the one interface through which a node drives a coding
// tool. Its subpackages speak each tool's protocol, tools finds them by name,
// and fake stands in for them in tests.
package harness

import (
	"context"
	"errors"
	"slices"

	"github.com/fleetfs/fleet/internal/confine"
)

// A Harness drives one tool.
type Harness interface {
	// Probe asks the installed tool what it is, without calling a model. Its
	// error says what to install or set. It starts a process, so keep the answer.
	Probe(ctx context.Context, env []string) (Info, error)
	// Start opens a conversation, which is idle until the first message. The
	// context bounds the start only. A classified error is a [*Failure].
	Start(ctx context.Context, spec Spec) (Run, error)
}

// Unpriced marks a harness whose tool never says what a run costs.
type Unpriced interface{ Unpriced() }

// A Run is one process of a tool, holding one conversation. Its methods are
// safe to call at once, also from the loop that reads its events.
type Run interface {
	// Conversation is the id that [Spec.Resume] takes.
	Conversation() string
	// Events ends with one [Exited], and then closes. Read it to the end.
	Events() <-chan Event
	// Send hands a message to the tool. It has arrived only once a [Taken]
	// names it; [Exited] lists the ones that never did.
	Send(Message) error
	// Withdraw takes back a message, and reports whether that was still possible.
	Withdraw(ctx context.Context, messageID string) (bool, error)
	// Answer settles an [Asked].
	Answer(askID string, answer Answer) error
	// Interrupt ends the turn and its running command. Messages that were not
	// taken yet open the next turn.
	Interrupt() error
	// Stop returns once the tool and every process that it started are gone.
	Stop() error
}

// Errors of a [Run].
var (
	ErrExited   = errors.New("the tool has exited")
	ErrNotAsked = errors.New("the agent no longer waits for that answer")
)

// Info describes an installed tool.
type Info struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	// Models is empty when the tool does not list them.
	Models []string `json:"models"`
	// Efforts are those of all its models, and empty when it does not list them.
	Efforts []string `json:"efforts"`
}

// Kind is what an agent is for. Only a writer can change files.
type Kind string

// The kinds.
const (
	Write  Kind = "write"
	Read   Kind = "read"
	Review Kind = "review"
)

// An Ability is a group of a tool's built-in tools.
type Ability string

// The abilities.
const (
	ReadFiles Ability = "read"
	EditFiles Ability = "edit"
	Shell     Ability = "shell"
	Web       Ability = "web"
	Skills    Ability = "skills"
	AskPerson Ability = "ask" // questions, and plans to approve
)

// Spec says how to start a run.
type Spec struct {
	// Mark is on every process of the run: see proctree.NewMark. Store it
	// before the start, and proctree.End ends whatever a crash leaves.
	Mark string
	// Resume names a conversation to continue. Empty starts a new one.
	Resume string
	// Dir is the working directory.
	Dir string
	// State is a directory for the tool's own files, such as its copy of the
	// conversation. Give each task its own, and the same one to resume.
	State string
	// Env is the tool's whole environment.
	Env []string
	// Secrets are added to it, though confinement removes all other credentials.
	Secrets map[string]string
	// BudgetNanos, if set, is where a tool that can do so stops itself.
	BudgetNanos int64
	// Confine holds the tool and all that it starts. The harness adds Dir and
	// State, and sets ReadOnly from Kind. Nil runs it unconfined.
	Confine *confine.Policy

	Kind Kind
	// Model and Effort are in the tool's words. Empty leaves the user's choice.
	Model, Effort string
	// Instructions are added to the tool's system prompt.
	Instructions string
	// Denied stands for the reason of a refusal that has none, where the tool needs
	// one. Nested is what the agent reads if it starts a coding tool.
	Denied, Nested string
	// Abilities allows only these built-in tools. Nil allows all that suit the
	// kind; an empty list leaves only the MCP servers' tools.
	Abilities []Ability
	// Readable names directories, besides Dir, that it reads without asking.
	Readable []string
	// Fragments asks for [Fragment] events, from a tool that has them.
	Fragments bool
	// Servers are allowed without asking.
	Servers []Server
}

// Can reports whether the run has an ability.
func (s Spec) Can(ability Ability) bool {
	return (s.Abilities == nil || slices.Contains(s.Abilities, ability)) && (ability != EditFiles || s.Kind == Write)
}

// ReadOnly reports whether the run must leave its directory as it is.
func (s Spec) ReadOnly() bool { return s.Kind != Write || !s.Can(EditFiles) && !s.Can(Shell) }

// A Server is an MCP server on stdio. The tool starts it inside the
// confinement, where the home is hidden: one that needs the node reaches it
// through a socket of this run's own, named in the policy's Read.
type Server struct {
	Name    string
	Command string // an absolute path
	Args    []string
	Env     map[string]string
}

// A Message is text for the agent. The tool expands nothing in it.
type Message struct {
	// ID is any text that is unique in the run.
	ID   string
	Text string
	// Now kills the running command, where otherwise the message follows it.
	Now bool
}

// An Answer is a person's reply to an [Asked].
type Answer struct {
	// Allow grants a permission, approves a plan or answers the questions.
	Allow bool
	// Text is the reason for a refusal, where the tool can pass one on.
	Text string
	// Choices holds one answer for each question: an option, or free text.
	Choices []string
}
