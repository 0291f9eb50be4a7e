package tools_test

import (
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/testbin"
)

func (r *rig) sendNow(text string) {
	require.NoError(r, r.run.Send(harness.Message{ID: text, Text: text, Now: true}))
}

// release opens the gate once the tool has read a message, and returns the
// model's next request. No event tells that moment, but two tools note it in a
// file. Codex does not, and is given more steps if the gate won the race.
func (h hold) release(message string) *fleettest.Request {
	r := h.r
	r.Helper()
	testbin.Eventually(r, "the tool has read "+message, func() bool {
		return r.tool == codex || r.Finish(r.Command("grep", "-rqs", message, r.spec.State)).Exit == 0
	})
	h.Open()
	request := r.model.Next(h.lock)
	for r.tool == codex && !request.Contains(message) {
		request.Answer(fleettest.Shell("true"))
		request = r.model.Next(h.lock)
	}
	return request.Expect(message)
}

func readsASteerAfterItsTool(r *rig) {
	hold := r.hold("take ten steps", "echo step-two-ran")
	steer := "use tabs " + strings.Repeat("é", 20_000)
	require.NoError(r, r.run.Send(harness.Message{ID: "long", Text: steer}))
	request := hold.release("use tabs").Expect("step-two-ran", steer)
	require.Equal(r, harness.Taken{ID: "long", How: harness.FollowedTool}, await[harness.Taken](r))
	r.finish(request)
}

func cutsAToolShort(r *rig) {
	hold := r.hold("build for an hour", "true")
	r.send("queued before")
	r.sendNow("stop that now")
	require.True(r, await[harness.TurnEnded](r).Interrupted)
	require.Equal(r, "queued before", await[harness.Taken](r).ID)
	require.Equal(r, harness.Taken{ID: "stop that now", How: harness.CutShort}, await[harness.Taken](r))
	request := r.model.Next("queued before", "stop that now")
	require.Equal(r, 1, strings.Count(request.Text, "queued before"))
	testbin.Eventually(r, "the command ends", hold.ended)
	r.finish(request)
}

func cutsTheModelShort(r *rig) {
	r.open("think for an hour")
	r.sendNow("stop thinking")
	require.True(r, await[harness.TurnEnded](r).Interrupted)
	require.Equal(r, harness.Taken{ID: "stop thinking", How: harness.CutShort}, await[harness.Taken](r))
	r.finish(r.model.Next("stop thinking"))

	r.sendNow("urgent, while idle")
	require.Equal(r, harness.Taken{ID: "urgent, while idle", How: harness.OpenedTurn}, await[harness.Taken](r))
	r.finish(r.model.Next("urgent, while idle"))
}

// withdraws checks that the answer is true either way, as only Claude Code
// gives back a message that it holds.
func withdraws(r *rig) {
	hold := r.hold("wait for a change of mind", "true")
	r.send("a mistake")
	withdrawn, err := r.run.Withdraw(r.Context(), "a mistake")
	require.NoError(r, err)
	require.True(r, withdrawn || r.tool != claude)
	if withdrawn {
		hold.Open()
		request := r.model.Next(hold.lock)
		require.NotContains(r, request.Text, "a mistake")
		r.finish(request)
	} else {
		r.finish(hold.release("a mistake"))
	}
	withdrawn, err = r.run.Withdraw(r.Context(), "wait for a change of mind")
	require.NoError(r, err)
	require.False(r, withdrawn)
}

func isInterrupted(r *rig) {
	hold := r.hold("run until interrupted", "true")
	require.NoError(r, r.run.Interrupt())
	require.Equal(r, harness.TurnEnded{Interrupted: true}, await[harness.TurnEnded](r))
	testbin.Eventually(r, "the command ends", hold.ended)
}
