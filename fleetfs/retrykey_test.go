package fleetfs_test

import (
	"os"
	"testing"
	"time"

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

func TestOldReceiptsExpire(t *testing.T) {
	r, acts := newRig(t), 0
	once := func(key string) int {
		return must(fleetfs.Once(r.Fleet, "rx", "verb", key, func() (int, error) { acts++; return acts, nil }))
	}
	const receipts = ".fleet-local/*/*/keys/*"
	backdate := func(pattern string, days int) {
		for _, path := range r.glob(pattern) {
			require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -days)))
		}
	}
	draft := fleetfs.Draft{To: []string{"rx"}, Subject: "once", Key: "key"}
	must(r.tx.Send(draft))
	once("old")

	backdate(receipts, 29)
	backdate(".fleet-local/keys-swept", 2)
	once("second")
	require.Len(t, r.glob(receipts), 3)
	require.Equal(t, 1, once("old"))

	backdate(receipts, 31)
	once("third")
	require.Len(t, r.glob(receipts), 4, "they were swept today")
	backdate(".fleet-local/keys-swept", 2)
	once("fourth")
	require.Len(t, r.glob(receipts), 2)
	require.True(t, must(r.tx.Send(draft)).Repeated, "the inbox still tells")
}
