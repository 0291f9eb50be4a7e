package claude

import (
	"cmp"
	"encoding/json"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

type decision struct {
	Behavior string                     `json:"behavior"`
	Input    map[string]json.RawMessage `json:"updatedInput,omitzero"`
	Message  string                     `json:"message,omitempty"`
}

// request passes a permission check to a person. Questions and plans come as
// permission checks too.
func (r *run) request(id string, request controlRequest) {
	respond := func(response controlResponse) error {
		response.ID = id
		return r.Input.Lines(controlLine{Type: "control_response", Response: response})
	}
	if request.Subtype != "can_use_tool" {
		_ = respond(controlResponse{Subtype: "error", Error: "not supported"})
		return
	}
	ask := describe(request)
	ask.ID = id
	r.Ask(ask, func(answer harness.Answer) error {
		if !answer.Allow {
			answer.Text = cmp.Or(answer.Text, r.denied)
		}
		return respond(controlResponse{Subtype: "success", Response: json.RawMessage(toJSON(decide(request, ask, answer)))})
	})
}

func describe(request controlRequest) harness.Asked {
	var input struct {
		Plan, Command string
		Questions     []struct {
			Question string
			Options  []struct{ Label string }
		}
	}
	_ = json.Unmarshal(request.Input, &input)
	switch request.Tool {
	case "ExitPlanMode":
		return harness.Asked{Kind: harness.AskPlan, Text: input.Plan}
	case "AskUserQuestion":
		ask := harness.Asked{Kind: harness.AskQuestion}
		for _, q := range input.Questions {
			question := harness.Question{Text: q.Question}
			for _, option := range q.Options {
				question.Options = append(question.Options, option.Label)
			}
			ask.Questions = append(ask.Questions, question)
		}
		return ask
	case "Bash":
		return harness.Asked{Kind: harness.AskPermission, Text: "Bash: " + input.Command}
	}
	return harness.Asked{Kind: harness.AskPermission, Text: request.Tool + ": " + string(request.Input)}
}

func decide(request controlRequest, ask harness.Asked, answer harness.Answer) decision {
	if !answer.Allow {
		return decision{Behavior: "deny", Message: answer.Text}
	}
	allow := decision{Behavior: "allow", Input: map[string]json.RawMessage{}}
	_ = json.Unmarshal(request.Input, &allow.Input)
	if ask.Kind == harness.AskQuestion {
		answers := map[string]string{}
		for i, question := range ask.Questions {
			answers[question.Text] = launch.Choice(answer, i)
		}
		allow.Input["answers"] = json.RawMessage(toJSON(answers))
	}
	return allow
}
