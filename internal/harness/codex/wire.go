package codex

import "encoding/json"

func hello(fragments bool) json.RawMessage {
	unwanted := `"item/agentMessage/delta",`
	if fragments {
		unwanted = ""
	}
	return json.RawMessage(`{"clientInfo":{"name":"fleet","version":"1"},"capabilities":{"experimentalApi":true,` +
		`"optOutNotificationMethods":[` + unwanted + `"item/commandExecution/outputDelta","item/reasoning/summaryTextDelta","turn/diff/updated"]}}`)
}

type outgoing struct {
	ID     any       `json:"id,omitempty"`
	Method string    `json:"method,omitempty"`
	Params any       `json:"params,omitempty"`
	Result any       `json:"result,omitempty"`
	Error  *rpcError `json:"error,omitempty"`
}

type incoming struct {
	ID     json.RawMessage
	Method string
	Params params
	Result json.RawMessage
	Error  *rpcError
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

type listParams struct {
	IncludeHidden bool   `json:"includeHidden"`
	Cursor        string `json:"cursor,omitempty"`
}

type threadParams struct {
	ThreadID     string        `json:"threadId,omitempty"`
	TurnID       string        `json:"turnId,omitempty"`
	ExcludeTurns bool          `json:"excludeTurns,omitempty"`
	Cwd          string        `json:"cwd,omitempty"`
	Model        string        `json:"model,omitempty"`
	Instructions string        `json:"developerInstructions,omitempty"`
	Sandbox      string        `json:"sandbox,omitempty"`
	Approval     string        `json:"approvalPolicy,omitempty"`
	Config       *threadConfig `json:"config,omitempty"`
}

type threadConfig struct {
	Servers map[string]server `json:"mcp_servers"`
}

type server struct {
	Enabled  bool              `json:"enabled"`
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitzero"`
	Env      map[string]string `json:"env,omitempty"`
	Approval string            `json:"default_tools_approval_mode,omitempty"`
	Required bool              `json:"required,omitempty"`
	Timeout  int               `json:"tool_timeout_sec,omitempty"`
}

type turnParams struct {
	ThreadID     string     `json:"threadId"`
	MessageID    string     `json:"clientUserMessageId"`
	Input        []input    `json:"input"`
	Effort       string     `json:"effort,omitempty"`
	Sandbox      sandbox    `json:"sandboxPolicy"`
	Environments []struct{} `json:"environments,omitzero"`
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type sandbox struct {
	Type    string          `json:"type"`
	Network json.RawMessage `json:"networkAccess,omitempty"`
	Roots   []string        `json:"writableRoots,omitempty"`
}

// params are those of any notification or request from Codex.
type params struct {
	ThreadID, TurnID, ItemID string

	Item item
	Turn struct {
		ID, Status string
		Error      turnError
	}
	Error     turnError
	WillRetry bool

	TokenUsage struct {
		Last, Total        tokens
		ModelContextWindow int64
	}
	RateLimits struct{ Primary, Secondary *window }

	Command, Reason, Message, GrantRoot, URL string

	AdditionalPermissions  *json.RawMessage
	NetworkApprovalContext struct{ Host string }

	Delta       string
	RequestID   json.RawMessage
	Permissions json.RawMessage
	Meta        struct {
		Arguments json.RawMessage `json:"tool_params"`
	} `json:"_meta"`
	Questions []struct {
		ID, Question string
		Options      []struct{ Label string }
	}
}

type item struct {
	Type, ID, ClientID, Status, Text               string
	Command, AggregatedOutput, Server, Tool, Query string

	Arguments json.RawMessage
	Changes   []struct{ Path, Diff string }
	Result    struct{ Content []struct{ Text string } }
	Error     struct{ Message string }
}

type turnError struct {
	Message string
	// Info is a name, or an object whose one key is the name.
	Info json.RawMessage `json:"codexErrorInfo"`
}

type tokens struct{ InputTokens, CachedInputTokens, OutputTokens, TotalTokens int64 }

type window struct {
	UsedPercent                  float64
	WindowDurationMins, ResetsAt int64
}
