package tools_test

import (
	"encoding/json"
	"regexp"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
)

func asksPermission(r *rig) {
	ask := func(name string) harness.Asked {
		r.open("make " + name).Answer(fleettest.Shell("mkdir " + name))
		asked := await[harness.Asked](r)
		require.Equal(r, harness.AskPermission, asked.Kind)
		require.Contains(r, asked.Text, "mkdir "+name)
		require.NoDirExists(r, r.Project+"/"+name)
		return asked
	}
	asked := ask("allowed")
	require.NoError(r, r.run.Answer(asked.ID, harness.Answer{Allow: true}))
	require.ErrorIs(r, r.run.Answer(asked.ID, harness.Answer{}), harness.ErrNotAsked)
	r.finish(r.model.Next("make allowed"))
	require.DirExists(r, r.Project+"/allowed")

	require.NoError(r, r.run.Answer(ask("refused").ID, harness.Answer{Text: "not today"}))
	require.True(r, await[harness.ToolEnded](r).Failed)
	if r.tool == openCode {
		await[harness.TurnEnded](r) // it stops at a refusal
	} else {
		r.finish(r.model.Next("make refused"))
	}
	require.NoDirExists(r, r.Project+"/refused")

	asked = ask("overtaken")
	r.sendNow("never mind")
	require.Equal(r, asked.ID, await[harness.Retracted](r).ID)
	require.ErrorIs(r, r.run.Answer(asked.ID, harness.Answer{Allow: true}), harness.ErrNotAsked)
	require.Equal(r, harness.CutShort, await[harness.Taken](r).How)
	r.finish(r.model.Next("never mind"))
	require.NoDirExists(r, r.Project+"/overtaken")
}

func asksAQuestion(r *rig) {
	const question = `"header":"Colour","question":"Which colour?","options":[{"label":"red","description":"warm"},{"label":"blue","description":"cold"}]`
	switch r.tool {
	case claude:
		r.open("pick a colour").Answer(fleettest.Call("AskUserQuestion", json.RawMessage(`{"questions":[{"multiSelect":false,`+question+`}]}`)))
	case codex:
		r.open("pick a colour").Answer(fleettest.Call("request_user_input", json.RawMessage(`{"questions":[{"id":"colour",`+question+`}]}`)))
	default:
		return // OpenCode has no question tool under ACP
	}
	asked := await[harness.Asked](r)
	require.Equal(r, harness.AskQuestion, asked.Kind)
	require.Equal(r, []harness.Question{{Text: "Which colour?", Options: []string{"red", "blue"}}}, asked.Questions)
	require.NoError(r, r.run.Answer(asked.ID, harness.Answer{Allow: true, Choices: []string{"turquoise"}}))
	r.finish(r.model.Next("pick a colour").Expect("turquoise"))
}

func proposesAPlan(r *rig) {
	if r.tool != claude {
		return // the others have no plan to approve
	}
	r.open("plan first").Answer(fleettest.Call("EnterPlanMode", struct{}{}))
	request := r.model.Next("plan first")
	file := regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(request.Text)
	require.NotEmpty(r, file)
	request.Answer(fleettest.Create(file, "Step one: tabs."))
	r.model.Next("plan first").Answer(fleettest.Call("ExitPlanMode", struct{}{}))
	asked := await[harness.Asked](r)
	require.Equal(r, harness.Asked{ID: asked.ID, Kind: harness.AskPlan, Text: "Step one: tabs.\n"}, asked)
	require.NoError(r, r.run.Answer(asked.ID, harness.Answer{Allow: true}))
	r.model.Next("plan first").Answer(fleettest.Create(r.Project+"/planned", "done"))
	r.finish(r.model.Next("plan first"))
	require.FileExists(r, r.Project+"/planned")
}
