package codex

import (
	"encoding/json"
	"strings"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// response answers any request. Each kind reads its own fields.
type response struct {
	Decision    string             `json:"decision,omitempty"`
	Action      string             `json:"action,omitempty"`
	Content     json.RawMessage    `json:"content,omitempty"`
	Permissions json.RawMessage    `json:"permissions,omitempty"`
	Answers     map[string]choices `json:"answers,omitzero"`
}

type choices struct {
	Answers []string `json:"answers"`
}

// request passes what Codex asks to a person.
func (r *run) request(in incoming) {
	p, nothing := in.Params, json.RawMessage("{}")
	ask := harness.Asked{ID: string(in.ID), Kind: harness.AskPermission}
	yes, no := response{Decision: "accept"}, response{Decision: "decline"}
	switch in.Method {
	case "item/commandExecution/requestApproval":
		ask.Text = "shell: " + p.Command
	case "item/fileChange/requestApproval":
		ask.Text = "apply_patch: " + r.patches[p.ItemID]
	case "item/permissions/requestApproval":
		ask.Text = "permissions: " + string(p.Permissions)
		yes, no = response{Permissions: p.Permissions}, response{Permissions: nothing}
	case "mcpServer/elicitation/request":
		ask.Text = p.Message + " " + p.URL + string(p.Meta.Arguments)
		yes, no = response{Action: "accept", Content: nothing}, response{Action: "decline"}
	case "item/tool/requestUserInput":
		r.question(in)
		return
	default:
		const methodNotFound = -32601
		_ = r.Input.Lines(outgoing{ID: in.ID, Error: &rpcError{methodNotFound, "not supported"}})
		return
	}
	ask.Text = strings.TrimSpace(ask.Text + p.alsoGranted() + "\n" + p.Reason)
	r.Ask(ask, func(answer harness.Answer) error {
		if answer.Allow {
			return r.Input.Lines(outgoing{ID: in.ID, Result: yes})
		}
		return r.Input.Lines(outgoing{ID: in.ID, Result: no})
	})
}

// alsoGranted lists what a yes allows beyond the command or the patch.
func (p params) alsoGranted() (lines string) {
	if p.AdditionalPermissions != nil {
		lines += "\nwith the permissions: " + string(*p.AdditionalPermissions)
	}
	if host := p.NetworkApprovalContext.Host; host != "" {
		lines += "\nwith access to: " + host
	}
	if p.GrantRoot != "" {
		lines += "\nwith writes from now on under: " + p.GrantRoot
	}
	return lines
}

func (r *run) question(in incoming) {
	ask := harness.Asked{ID: string(in.ID), Kind: harness.AskQuestion}
	for _, q := range in.Params.Questions {
		question := harness.Question{Text: q.Question}
		for _, option := range q.Options {
			question.Options = append(question.Options, option.Label)
		}
		ask.Questions = append(ask.Questions, question)
	}
	r.Ask(ask, func(answer harness.Answer) error {
		result := response{Answers: map[string]choices{}}
		for i, q := range in.Params.Questions {
			if choice := launch.Choice(answer, i); choice != "" {
				result.Answers[q.ID] = choices{[]string{choice}}
			}
		}
		return r.Input.Lines(outgoing{ID: in.ID, Result: result})
	})
}
