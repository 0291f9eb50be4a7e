package standing

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func TestAScheduleFiresOnceADayAcrossClockChanges(t *testing.T) {
	for _, start := range []protocol.Timestamp{"2027-03-26T12:00:00.000Z", "2027-10-29T12:00:00.000Z"} {
		agent := &Agent{StandingAgent: &state.StandingAgent{Edition: state.Edition{Mode: state.Active}, Since: start}}
		agent.Def.Triggers = []definition.Trigger{{Type: definition.Cron, Schedule: "30 2 * * *", Timezone: "Europe/Berlin"}}
		var runs []*state.Run
		look := func(after time.Duration) int {
			slots, _ := Due(agent, runs, nil, start.Time().Add(after))
			for _, slot := range slots {
				runs = append(runs, &state.Run{ID: slot.ID, Call: slot.Call, End: &state.RunEnd{}})
			}
			return len(slots)
		}
		const day = 24 * time.Hour
		for after := time.Duration(0); after < 4*day; after += 10 * time.Minute {
			look(after)
		}
		require.Len(t, runs, 4)
		require.Zero(t, look(2*day), "the clock was set back")
		require.Equal(t, 1, look(20*day), "one late run")
		runs[4].End = nil
		require.Zero(t, look(22*day), "no overlap")
		runs[4].End, agent.Mode = &state.RunEnd{}, state.Paused
		require.Zero(t, look(22*day))
	}
}

func TestBudgetsTurnOverWithTheDayAndTheMonth(t *testing.T) {
	l := ledgertest.Machines(t, "a")[0].Fleet("shop")
	account := Account{Ledger: l, Grant: &Grant{Run: &state.Run{Call: state.Call{Agent: "x"}}}}
	account.Grant.Def.Budget = definition.Budget{Daily: "10", Monthly: "15"}
	left := func(day int) (int64, error) { return account.Left(time.Date(2027, 1, day, 12, 0, 0, 0, time.UTC)) }
	require.NoError(t, account.Charge(10, time.Date(2027, 1, 5, 0, 0, 0, 0, time.UTC)))
	for _, day := range []int{5, 4} {
		_, err := left(day)
		require.ErrorIs(t, err, ErrSpent)
	}
	for day, want := range map[int]int64{6: 5, 32: 10} {
		got, err := left(day)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	require.NoError(t, account.Charge(5, time.Date(2027, 1, 6, 0, 0, 0, 0, time.UTC)))
	_, err := left(7)
	require.ErrorContains(t, err, "monthly")

	nanos, err := Price(home.Settings{"prices.gpt-5-1": "2,0.5,10", "prices.codex": "9,9,9"}, state.Profile{Tool: "codex", Model: "gpt-5.1"}, 1000, 100, 10)
	require.NoError(t, err)
	require.EqualValues(t, 2_150_000, nanos)
}

func TestAKillHoldsAgainstWhatOtherMachinesDid(t *testing.T) {
	machines := ledgertest.Machines(t, "a", "b")
	a, b := machines[0].Fleet("shop"), machines[1].Fleet("shop")
	plan := Plan{Def: definition.Blank(), Host: "a"}
	plan.Def.Description = "Notes"
	_, err := Save(a, plan, "first")
	require.NoError(t, err)
	ledgertest.Sync(t, a, b)
	_, err = SetMode(a, plan.Def.Name, state.Killed, "")
	require.NoError(t, err)
	for _, id := range []string{"second", "third"} {
		plan.Replaces = Named(b, plan.Def.Name).RevisionID
		_, err = Save(b, plan, id)
		require.NoError(t, err)
	}
	ledgertest.Sync(t, a, b)
	require.Equal(t, state.Killed, Named(b, plan.Def.Name).Mode)
}

func TestACallWaitsForAnAgentThatReusesAName(t *testing.T) {
	machines := ledgertest.Machines(t, "a", "b")
	a, b := machines[0].Fleet("shop"), machines[1].Fleet("shop")
	plan := Plan{Def: definition.Blank(), Host: "a"}
	plan.Def.Description = "Notes"
	name := plan.Def.Name
	_, err := Save(a, plan, "first")
	require.NoError(t, err)
	for _, mode := range []state.Mode{state.Killed, state.Deleted} {
		_, err = SetMode(a, name, mode, "")
		require.NoError(t, err)
	}
	ledgertest.Sync(t, a, b)
	_, err = Save(b, plan, "second")
	require.NoError(t, err)

	for agent, ends := range map[*Agent]bool{Named(a, name): true, Named(b, name): false} {
		id := protocol.DerivedID("call", agent.Agent)
		_, err = a.Write(Calling(agent, state.Person, id, state.Call{Cause: state.ByMessage}))
		require.NoError(t, err)
		_, err = host{l: a, agent: Named(a, name)}.advance([]*state.Run{FindRun(a, id)})
		require.NoError(t, err)
		require.Equal(t, ends, FindRun(a, id).End != nil)
	}
}
