package harness

import "time"

// An Event is one of the types in this file.
type Event interface{ event() }

// Offered lists the tools that the model has, where the tool tells.
type Offered struct {
	Model string
	Tools []string
}

// Taken says that a message went into the conversation. A turn runs from the
// first Taken to the next [TurnEnded].
type Taken struct {
	ID  string
	How Delivery
}

// Delivery is how a message went in.
type Delivery string

// The deliveries.
const (
	OpenedTurn   Delivery = "opened_turn"
	FollowedTool Delivery = "followed_tool" // it joined a turn, between two steps
	CutShort     Delivery = "cut_short"     // a turn was interrupted for it
)

// Text is one whole passage that the agent said.
type Text struct{ Text string }

// A Fragment is the next words of a passage, which its [Text] repeats if it is
// finished. A passage that is tried again has a new ID.
type Fragment struct{ ID, Text string }

// ToolStarted says that the agent called a tool.
type ToolStarted struct {
	ID, Name string
	// Input is the command or path, else the arguments as JSON.
	Input string
}

// ToolEnded carries the end of what a tool returned.
type ToolEnded struct {
	ID, Output string
	Failed     bool
}

// Asked says that the agent waits for [Run.Answer].
type Asked struct {
	ID   string
	Kind AskKind
	// Text is the plan, or the whole of what needs permission.
	Text      string
	Questions []Question
}

// AskKind is what an agent waits for.
type AskKind string

// The things that an agent waits for.
const (
	AskPermission AskKind = "permission"
	AskQuestion   AskKind = "question"
	AskPlan       AskKind = "plan"
)

// A Question may suggest answers.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
}

// Retracted says that an [Asked] needs no answer any more.
type Retracted struct{ ID string }

// Usage is what was spent since the last Usage, so they add up.
type Usage struct {
	// Input leaves out the tokens that were read from a cache.
	Input, Cached, Output int64
	// Nanos is the cost in billionths of a dollar, if the tool is Priced.
	Nanos  int64
	Priced bool
}

// ContextFill is how full the model's context is, in tokens. Size is 0 while
// it is unknown.
type ContextFill struct{ Used, Size int64 }

// Limit is the state of one of the account's usage windows.
type Limit struct {
	Window string // such as 5h or 7d
	// Used runs from 0 to 1, and is negative when it is unknown.
	Used   float64
	Resets time.Time // zero when it is unknown
}

// Retrying says that a model call failed, and that the tool will try again.
type Retrying struct{ Reason string }

// TurnEnded says that the agent is idle, unless a message is still to be taken.
type TurnEnded struct {
	// Text is the last thing that the agent said in the turn.
	Text        string
	Interrupted bool
	// Failure is set if the turn failed. The run lives on.
	Failure *Failure
}

// Exited is the last event. Every process of the run is gone.
type Exited struct {
	// Failure is nil after [Run.Stop].
	Failure *Failure
	// Untaken lists the messages that never went in, oldest first.
	Untaken []string
}

func (Offered) event()     {}
func (Taken) event()       {}
func (Fragment) event()    {}
func (Text) event()        {}
func (ToolStarted) event() {}
func (ToolEnded) event()   {}
func (Asked) event()       {}
func (Retracted) event()   {}
func (Usage) event()       {}
func (ContextFill) event() {}
func (Limit) event()       {}
func (Retrying) event()    {}
func (TurnEnded) event()   {}
func (Exited) event()      {}
