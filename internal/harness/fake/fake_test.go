package fake_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
)

func TestTheFakeTakesMessagesAsTheRealToolsDo(t *testing.T) {
	gate := make(chan struct{})
	defer close(gate)
	step := make(chan struct{})
	run, err := (&fake.Harness{Agent: func(turn *fake.Turn) {
		if turn.Messages[0].ID == "first" {
			turn.Tool("short", func() { <-step })
		}
		turn.Tool("long", func() { <-gate })
	}}).Start(t.Context(), harness.Spec{})
	require.NoError(t, err)
	var told []harness.Event
	untilATool := func() {
		for event := range run.Events() {
			switch event.(type) {
			case harness.ToolStarted:
				return
			case harness.ToolEnded:
			default:
				told = append(told, event)
			}
		}
	}
	send := func(id string, now bool) { require.NoError(t, run.Send(harness.Message{ID: id, Now: now})) }

	send("first", false)
	untilATool()
	send("steer", false)
	close(step)
	untilATool()
	send("queued", false)
	send("urgent", true)
	untilATool()
	send("late", false)
	require.NoError(t, run.Stop())
	untilATool()
	require.Equal(t, []harness.Event{
		harness.Taken{ID: "first", How: harness.OpenedTurn},
		harness.Taken{ID: "steer", How: harness.FollowedTool},
		harness.TurnEnded{Interrupted: true},
		harness.Taken{ID: "queued", How: harness.OpenedTurn},
		harness.Taken{ID: "urgent", How: harness.CutShort},
		harness.Exited{Untaken: []string{"late"}},
	}, told)
}
