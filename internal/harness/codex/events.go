package codex

import (
	"cmp"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// reading is what one line of output leaves for a later one.
type reading struct {
	patches map[string]string // of the edits under way, for a person to approve
	total   tokens
	limits  []harness.Limit
}

func (r *run) handle(in incoming) {
	p := in.Params
	switch in.Method {
	case "":
		var err error
		if in.Error != nil {
			err = in.Error
		}
		r.Reply(strings.Trim(string(in.ID), `"`), in.Result, err)
	case "turn/started":
		r.change(func() { r.turn = p.Turn.ID })
	case "item/started":
		r.itemStarted(p.Item)
	case "item/agentMessage/delta":
		r.Emit(harness.Fragment{ID: p.ItemID, Text: p.Delta})
	case "item/completed":
		r.itemCompleted(p.Item)
	case "turn/completed":
		end := harness.TurnEnded{Interrupted: p.Turn.Status == "interrupted"}
		if p.Turn.Status == "failed" {
			end.Failure = r.classify(p.Turn.Error)
		}
		r.change(func() {
			r.ended[p.Turn.ID] = &end
			r.EndTurn(end)
		})
	case "error":
		if p.WillRetry {
			r.Emit(harness.Retrying{Reason: p.Error.Message})
		}
	case "thread/tokenUsage/updated":
		r.count(p)
	case "account/rateLimits/updated":
		r.limit(p.RateLimits.Primary, p.RateLimits.Secondary)
	case "serverRequest/resolved":
		r.Retract(string(p.RequestID))
	default:
		if in.ID != nil {
			r.request(in)
		}
	}
}

func (r *run) itemStarted(it item) {
	started := harness.ToolStarted{ID: it.ID}
	switch it.Type {
	case "commandExecution":
		started.Name, started.Input = "shell", it.Command
	case "mcpToolCall":
		started.Name, started.Input = "mcp__"+it.Server+"__"+it.Tool, launch.Brief(it.Arguments)
	case "webSearch":
		started.Name, started.Input = "web_search", it.Query
	case "fileChange":
		var paths []string
		for _, change := range it.Changes {
			paths = append(paths, change.Path)
			r.patches[it.ID] += change.Path + "\n" + change.Diff
		}
		started.Name, started.Input = "apply_patch", strings.Join(paths, " ")
	case "collabAgentToolCall", "subAgentActivity":
		r.FailForSubagents("it started one")
		return
	default:
		return
	}
	r.Emit(started)
}

func (r *run) itemCompleted(it item) {
	switch it.Type {
	case "userMessage":
		r.taken(it.ClientID)
	case "agentMessage":
		r.Emit(harness.Text{Text: it.Text})
	case "commandExecution", "mcpToolCall", "webSearch", "fileChange":
		delete(r.patches, it.ID)
		output := cmp.Or(it.AggregatedOutput, it.Error.Message)
		for _, part := range it.Result.Content {
			output += part.Text
		}
		r.Emit(harness.ToolEnded{ID: it.ID, Output: launch.Tail(output), Failed: it.Status == "failed" || it.Status == "declined"})
	}
}
