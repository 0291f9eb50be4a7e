package fleettest

import "fmt"

// anthropic is the Messages API, as Claude Code uses it.
type anthropic struct{}

func (anthropic) shell(command string) toolCall {
	return toolCall{name: "Bash", input: map[string]string{"command": command}}
}

func (anthropic) create(path, line string) toolCall {
	return toolCall{name: "Write", input: map[string]string{"file_path": path, "content": line + "\n"}}
}

func (anthropic) stream(events eventStream, model, text string, call *toolCall) {
	events.send("message_start", `"message":{"id":%s,"type":"message","role":"assistant","model":%s,`+
		`"content":[],"usage":{"input_tokens":1000,"output_tokens":1}}`, newID("msg"), model)
	stopReason := "end_turn"
	if call == nil {
		events.send("content_block_start", `"index":0,"content_block":{"type":"text","text":""}`)
		events.send("content_block_delta", `"index":0,"delta":{"type":"text_delta","text":%s}`, text)
		events.hang()
	} else {
		name := call.name
		if call.server != "" {
			name = "mcp__" + call.server + "__" + name
		}
		stopReason = "tool_use"
		events.send("content_block_start", `"index":0,"content_block":{"type":"tool_use","id":%s,"name":%s,"input":{}}`, newID("toolu"), name)
		events.send("content_block_delta", `"index":0,"delta":{"type":"input_json_delta","partial_json":%s}`, toJSON(call.input))
	}
	events.send("content_block_stop", `"index":0`)
	events.send("message_delta", `"delta":{"stop_reason":%s},"usage":{"output_tokens":20}`, stopReason)
	events.send("message_stop", "")
}

// openAI is the Responses API, as Codex uses it.
type openAI struct{}

func (openAI) shell(command string) toolCall {
	return toolCall{name: "exec_command", input: struct {
		Command string `json:"cmd"`
		Login   bool   `json:"login"` // a login shell would replace PATH with the system's
		Yield   int    `json:"yield_time_ms"`
	}{Command: command, Yield: 30000}}
}

func (openAI) create(path, line string) toolCall {
	return toolCall{name: "apply_patch", input: fmt.Sprintf("*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\n", path, line)}
}

func (openAI) stream(events eventStream, _, text string, call *toolCall) {
	const item = "response.output_item.done"
	id := newID("resp")
	events.send("response.created", `"response":{"id":%s}`, id)
	switch {
	case events.stall != nil:
		events.send("response.output_item.added", `"item":{"type":"message","role":"assistant","id":%s,"content":[]}`, newID("msg"))
		events.send("response.output_text.delta", `"delta":%s`, text)
		events.hang()
	case call == nil:
		events.send(item, `"item":{"type":"message","role":"assistant","id":%s,"content":[{"type":"output_text","text":%s}]}`, newID("msg"), text)
	case call.server != "":
		events.send(item, `"item":{"type":"function_call","call_id":%s,"namespace":%s,"name":%s,"arguments":%s}`,
			newID("call"), "mcp__"+call.server, call.name, toJSON(call.input))
	case isText(call.input):
		events.send(item, `"item":{"type":"custom_tool_call","call_id":%s,"name":%s,"input":%s}`, newID("call"), call.name, call.input)
	default:
		events.send(item, `"item":{"type":"function_call","call_id":%s,"name":%s,"arguments":%s}`, newID("call"), call.name, toJSON(call.input))
	}
	events.send("response.completed", `"response":{"id":%s,"usage":{"input_tokens":1000,"output_tokens":20,"total_tokens":1020}}`, id)
}

func isText(input any) bool {
	_, ok := input.(string)
	return ok
}
