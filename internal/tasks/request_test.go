package tasks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

func TestATaskWhoseSpawnIsLateIsNoTypo(t *testing.T) {
	l := ledgertest.Machines(t, "laptop")[0].Fleet("shop")
	stop := protocol.Record{Kind: "request", ID: protocol.NewID(), By: state.ByNode}
	require.NoError(t, l.Import([]state.Entry{{Subject: state.TaskSubject("late"), Record: stop}}, false))
	require.NoError(t, l.Refresh())
	_, err := Find(l, "late")
	require.ErrorContains(t, err, "still on its way")
}
