package aged_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestTheCommandsReadWhatWasMade(t *testing.T) {
	fleet, err := aged.Make(testbin.Dir(t), t.TempDir(), aged.Size{Agents: 4, Machines: 2, Messages: 1000, Tasks: 400, Open: 3})
	require.NoError(t, err)
	m := fleet.Machines[0]

	var tasks []ops.Task
	require.NoError(t, m.JSON(&tasks, "tasks", "--all"))
	open := 0
	for _, task := range tasks {
		if !task.State.Closed() {
			open++
		}
	}
	require.Equal(t, []int{403, 3}, []int{len(tasks), open})

	var all, last []ops.StandingRun
	require.NoError(t, m.JSON(&all, "standing", "activity", aged.StandingName(1), "--last", "0"))
	require.NoError(t, m.JSON(&last, "standing", "activity", aged.StandingName(1), "--last", "7"))
	require.Len(t, all, 16)
	require.Equal(t, all[16-7:], last, "which reads only the newest packs")

	var thread []ops.Letter
	require.NoError(t, m.JSON(&thread, "thread", fleet.Threads[0]))
	require.Equal(t, fleet.Threads[0], thread[0].ID)

	var awaited []ops.SentMessage
	require.NoError(t, m.JSON(&awaited, "sent", "--as", "orch", "--open"))
	require.Empty(t, awaited)
}
