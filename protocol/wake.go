package protocol

// Wake is a card's word on how mail reaches its agent when that is idle. It
// holds only while something is listening for the agent.
type Wake string

// The ways to wake an agent, and the reasons why that has stopped for now.
const (
	WakeHook    Wake = "hook"    // a background hook in Claude Code
	WakeQueue   Wake = "queue"   // a message queued for a Codex thread
	WakeCommand Wake = "command" // a command that the machine's owner chose
	WakeNode    Wake = "node"    // the node that supervises it, with no listener

	WakePaused     Wake = "paused"     // too many wake-ups with no word from a person
	WakeUnanswered Wake = "unanswered" // the last wake-up failed, or went unanswered
)

// What a reader concludes when a card names no way, or its word does not hold.
const (
	WakeWatch Wake = "watch" // the agent keeps a watch of its own
	WakeNone  Wake = "none"
)
