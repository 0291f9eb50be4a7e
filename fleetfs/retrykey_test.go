package fleetfs_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
)

func TestARetryWaitsForASendThatIsStillUnfinished(t *testing.T) {
	r := newRig(t)
	r.OnProblem = func(fleetfs.Problem) {}
	draft := fleetfs.Draft{To: []string{"rx"}, Subject: "once", Key: "key"}

	// As on a full disk: the outbox is saved, nothing is delivered, and its replay fails.
	const receipts = ".fleet-local/agents/tx/keys"
	r.write(receipts, nil)
	_, err := r.tx.Send(draft)
	require.ErrorContains(t, err, "the message is saved")
	outbox := r.glob(".fleet-local/agents/tx/outbox-*")[0]
	saved := must(os.ReadFile(outbox))
	require.NoError(t, os.Remove(r.Path(receipts)))
	require.NoError(t, os.Remove(r.glob("inbox/rx/*.md")[0]))
	require.NoError(t, os.Truncate(outbox, 0))

	_, err = r.tx.Send(draft)
	require.ErrorContains(t, err, "is saved")
	require.NoError(t, os.WriteFile(outbox, saved, 0o600))
	require.True(t, must(r.tx.Send(draft)).Repeated)
	require.Len(t, r.glob("inbox/rx/*.md"), 1)
}
