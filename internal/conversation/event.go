package conversation

// An Event says why a tool ran its hooks.
type Event string

// The events that fleet acts on. Claude Code and Codex share most of them.
const (
	SessionStart       Event = "SessionStart"
	UserPromptSubmit   Event = "UserPromptSubmit"
	PermissionRequest  Event = "PermissionRequest"
	PostToolUse        Event = "PostToolUse"
	PostToolUseFailure Event = "PostToolUseFailure"
	Stop               Event = "Stop"
	StopFailure        Event = "StopFailure"
	Interrupt          Event = "Interrupt"
	SessionEnd         Event = "SessionEnd"
)
