package claude

import (
	"encoding/json"
	"strings"
)

type userLine struct {
	Type string `json:"type"`
	UUID string `json:"uuid"`
	// Composed stops @file and /command from being expanded.
	Composed bool `json:"client_composed"`
	Message  struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	} `json:"message"`
}

type controlRequest struct {
	Subtype      string `json:"subtype"`
	Instructions string `json:"appendSystemPrompt,omitempty"`
	Snapshot     *bool  `json:"systemPromptSnapshot,omitempty"`
	Message      string `json:"message_uuid,omitempty"`

	Tool  string          `json:"tool_name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
}

type controlResponse struct {
	Subtype  string          `json:"subtype"`
	ID       string          `json:"request_id"`
	Response json.RawMessage `json:"response,omitempty"`
	Error    string          `json:"error,omitempty"`
}

type controlLine struct {
	Type     string          `json:"type"`
	ID       string          `json:"request_id,omitempty"`
	Request  controlRequest  `json:"request,omitzero"`
	Response controlResponse `json:"response,omitzero"`
}

func control(id string, request controlRequest) controlLine {
	return controlLine{Type: "control_request", ID: id, Request: request}
}

// A line is anything that Claude Code prints. Its type says which fields are set.
type line struct {
	controlLine
	Subtype string

	Command string `json:"command_uuid"`
	State   string

	Model string
	Tools []string

	Message struct {
		ID      string
		Content blocks
		Usage   tokens
	}
	Event struct {
		Type    string
		Message struct{ ID string }
		Delta   struct{ Text string }
	}
	Error    string
	APIError string `json:"api_error"`

	Limit struct {
		Status      string
		Window      string `json:"rateLimitType"`
		ResetsAt    int64
		Utilization *float64
		Windows     map[string]struct {
			ResetsAt    int64
			Utilization float64
		} `json:"unifiedWindows"`
	} `json:"rate_limit_info"`

	IsError bool   `json:"is_error"`
	Reason  string `json:"terminal_reason"`
	Status  int    `json:"api_error_status"`
	Result  string
	Errors  []string
	Spent   map[string]modelUsage `json:"model_usage_since_last_result"`
	Total   map[string]modelUsage `json:"modelUsage"`
}

type tokens struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
}

type modelUsage struct {
	InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int64

	CostUSD       float64
	ContextWindow int64
}

type block struct {
	Type, Text, ID, Name string

	Input     json.RawMessage
	ToolUseID string `json:"tool_use_id"`
	Content   blocks
	IsError   bool `json:"is_error"`
}

// blocks is a list of blocks, or a bare string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = blocks{{Type: "text", Text: text}}
	} else {
		_ = json.Unmarshal(data, (*[]block)(b)) // an error would end the decoding of the whole line
	}
	return nil
}

func (b blocks) text() string {
	var text strings.Builder
	for _, block := range b {
		text.WriteString(block.Text)
	}
	return text.String()
}
