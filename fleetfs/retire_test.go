package fleetfs_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

func TestRetiringChangesNoAnswer(t *testing.T) {
	t.Parallel()
	r, dice := newRig(t), rand.New(rand.NewPCG(5, 6))
	var workers []*fleetfs.Agent
	for i := range 12 {
		workers = append(workers, must(r.Join(fleetfs.JoinRequest{Name: fmt.Sprint("worker-", i), Machine: fmt.Sprint("m", i%2)})))
	}
	var all []protocol.Message
	for i := range 150 {
		m := protocol.Message{From: "tx", To: workers[max(0, dice.IntN(24)-12)].Name(), Type: protocol.Task, Subject: fmt.Sprint("number ", i)}
		if i > 0 && dice.IntN(2) == 0 {
			parent := all[dice.IntN(i)]
			m.From, m.To, m.Type, m.ReplyTo = parent.To, parent.From, protocol.Reply, parent.ID
		}
		all = append(all, r.plant("inbox/"+m.To+"/done", m))
	}
	all = append(all, protocol.Message{ID: must(r.tx.Send(fleetfs.Draft{To: []string{protocol.Everyone}, Subject: "number 1 for all"})).ID})
	for _, worker := range workers {
		must(worker.Done(all[len(all)-1].ID))
	}
	require.NotEmpty(t, r.glob("archive/worker-0/*"), "one has packs of its own")

	answers := func() (got []any) {
		h := r.History()
		defer h.Close()
		for _, name := range []string{"tx", "worker-0", "worker-5"} {
			last, more := h.SentBy(name, 2)
			every, _ := h.SentBy(name, 0)
			got = append(got, last, more, every, h.Awaited(name), h.Owed(name))
		}
		for i := len(all) - 1; i >= 0; i -= 15 {
			thread := must(h.Thread("worker-5", all[i].ID))
			got = append(got, thread, h.Track(thread[0]), must(h.Find("", all[i].ID[:8])))
		}
		found, _ := h.Grep("number 1", 5)
		return append(got, found, h.Search(everything))
	}
	want := answers()
	var retiring sync.WaitGroup
	for _, worker := range workers {
		retiring.Go(func() { must(0, worker.Retire()) })
	}
	during := answers()
	retiring.Wait()
	require.Equal(t, want, during)
	require.Equal(t, want, answers())
	require.Empty(t, r.glob("*/worker-*"))
	require.Less(t, len(r.glob("archive/_retired/*")), len(workers), "some are merged")

	for _, m := range all[:40] { // as if a crash had come before their removal
		r.write("inbox/"+m.To+"/done/"+string(m.Name()), must(m.Encode()))
	}
	require.Equal(t, want, answers())
}

func TestRetiredMailStaysHandledHoweverItArrives(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	m := r.plant("inbox/rx/done", note("old"))
	require.NoError(t, r.rx.Retire())
	theirs := r.glob("archive/_retired/*")[0]

	away := filepath.Join(t.TempDir(), "pack")
	require.NoError(t, os.Rename(theirs, away))
	h := r.history(t)
	_, err := h.Find("", m.ID)
	require.ErrorIs(t, err, fleetfs.ErrNotFound)
	require.NoError(t, os.Rename(away, theirs))
	require.Equal(t, "rx", must(h.Find("", m.ID))[0].Owner)

	r.plant("inbox/other/done", note("another"))
	require.NoError(t, must(r.Join(fleetfs.JoinRequest{Name: "other", Machine: "there"})).Retire())
	require.FileExists(t, theirs, "a machine merges only its own packs")

	r.join("rx")
	r.join("other")
	for _, name := range []string{"rx", "other"} {
		r.write("inbox/"+name+"/"+string(m.Name()), must(m.Encode()))
	}
	require.Empty(t, r.Unread("rx"))
	require.Equal(t, []int{1, 0, 0}, r.UnreadCounts(must(r.Cards())), "of other, rx and tx")
}
