package ops

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// The host may have delivered it just before its link was cut, or have a slower clock.
func TestOnlyItsHostSaysThatASteerExpired(t *testing.T) {
	asked := &state.Asked{Request: state.Request{Verb: state.Steer, Expires: protocol.At(time.Now().Add(-time.Hour))}}
	require.Equal(t, state.Overdue, steerOf(&state.Task{}, asked).State)
	asked.Receipts = []state.Receipt{{State: state.Expired}}
	require.Equal(t, state.Expired, steerOf(&state.Task{}, asked).State)
}
