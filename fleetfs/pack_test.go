package fleetfs_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

func (r *rig) plantHandled(count int) (planted []protocol.Message) {
	for range count {
		planted = append(planted, r.plant("inbox/rx/done", note(fmt.Sprint("old ", r.planted))))
	}
	return planted
}

func TestPackedMailStaysReadableSearchableAndHandled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	answered := r.plant("inbox/rx/done", protocol.Message{From: "tx", To: "rx", Type: protocol.Task, Subject: "answered"})
	reply := r.plant("inbox/tx", protocol.Message{From: "rx", To: "tx", ReplyTo: answered.ID, Subject: "the answer"})
	open := r.plant("inbox/rx/done", protocol.Message{From: "tx", To: "rx", Type: protocol.Question, Subject: "open"})
	var all []protocol.Message
	for range 12 {
		all = append(all, r.plantHandled(200)...)
		must(r.rx.Done(open.ID))
	}
	if loose, packs := r.glob("inbox/rx/done/*"), r.glob("archive/rx/*"); len(loose) != 8 || len(packs) == 0 || len(packs) > 4 {
		t.Fatalf("%d loose files and %d packs", len(loose), len(packs))
	}

	history := r.history(t)
	for _, m := range all {
		if found := must(history.Find("rx", m.ID[:10])); len(found) != 1 || found[0].Body != m.Body || !found[0].Handled {
			t.Fatalf("%s reads back as %+v", m.ID, found)
		}
	}
	if found := history.Search(everything); len(found) != len(all)+3 {
		t.Errorf("a search finds %d of %d", len(found), len(all)+3)
	}
	if thread := must(history.Thread("", reply.ID)); len(thread) != 2 || thread[0].ID != answered.ID {
		t.Errorf("the thread is %+v", thread)
	}
	if awaited, owed := history.Awaited("tx"), history.Owed("rx"); len(awaited) != 1 || len(owed) != 1 || owed[0].ID != open.ID {
		t.Errorf("awaited %+v, owed %+v", awaited, owed)
	}
	if sent, more := history.SentBy("tx", 120); !more || len(sent) != 120 || sent[0].Message.ID != all[len(all)-120].ID {
		t.Errorf("the last 120 sent are %d, starting with %+v", len(sent), sent[0])
	}

	must(r.rx.Send(fleetfs.Draft{To: []string{"tx"}, ReplyTo: open.ID, Subject: "at last"}))
	if awaited := r.history(t).Awaited("tx"); len(awaited) != 0 {
		t.Errorf("answered after it was packed, yet awaited: %+v", awaited)
	}

	for _, m := range []protocol.Message{answered, all[700], all[len(all)-51]} {
		r.write("inbox/rx/"+string(m.Name()), must(m.Encode()))
	}
	if unread := r.Unread("rx"); len(unread) != 0 {
		t.Errorf("packed mail came back: %v", unread)
	}
}

func TestLargeMailSplitsIntoPacks(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for range 5 {
		r.plant("inbox/rx/done", protocol.Message{From: "tx", To: "rx", Subject: "large", Body: strings.Repeat("x", protocol.MaxBody)})
	}
	r.plantHandled(200)
	r.rx.Tidy()
	for _, pack := range r.glob("archive/rx/*") {
		if size := must(os.Stat(pack)).Size(); size > 9<<20 {
			t.Errorf("a pack has %d bytes", size)
		}
	}
	if found := r.history(t).Search(everything); len(found) != 205 || len(r.glob("inbox/rx/done/*")) != 8 {
		t.Errorf("%d messages remain", len(found))
	}
}

func TestBrokenFilesAreNeverPackedOrMergedAway(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.plantHandled(200)
	r.rx.Tidy()
	damaged := r.glob("archive/rx/*")[0]
	must(0, os.Truncate(damaged, must(os.Stat(damaged)).Size()-10))
	const broken = "inbox/rx/done/2000-01-01T00-00-00.000Z--tx--bad.md"
	r.write(broken, []byte("no front matter"))

	var problems []fleetfs.Problem
	r.OnProblem = func(problem fleetfs.Problem) { problems = append(problems, problem) }
	r.plantHandled(400)
	r.rx.Tidy()
	if len(problems) != 2 || len(r.glob(broken)) != 1 || len(r.glob("archive/rx/*")) != 2 || r.glob("archive/rx/*")[0] != damaged {
		t.Errorf("problems %v, packs %v", problems, r.glob("archive/rx/*"))
	}
	if found := r.history(t).Search(everything); len(found) != 599 {
		t.Errorf("%d of the 599 undamaged messages can be read", len(found))
	}
}

func TestReadersMissNothingWhileMailMoves(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var ids []string
	for i := range 700 {
		ids = append(ids, r.plant("inbox/rx", note(fmt.Sprint(i))).ID)
	}
	moving := make(chan struct{})
	var readers sync.WaitGroup
	for _, read := range []func(*fleetfs.History) int{
		func(h *fleetfs.History) int { return len(h.Search(everything)) },
		func(h *fleetfs.History) int { sent, _ := h.SentBy("tx", 0); return len(sent) },
		func(h *fleetfs.History) int {
			r.rx.Inbox(fleetfs.Filter{})
			return len(ids) * len(must(h.Find("rx", ids[0])))
		},
	} {
		readers.Go(func() {
			for {
				history := r.History()
				count := read(history)
				if history.Close(); count != len(ids) {
					t.Errorf("a reader saw %d of %d", count, len(ids))
				}
				select {
				case <-moving:
					return
				default:
				}
			}
		})
	}
	for i := 0; i < len(ids); i += 20 {
		must(r.rx.Done(ids[i : i+20]...))
	}
	close(moving)
	readers.Wait()
}

func FuzzPack(f *testing.F) {
	f.Add([]byte("fleet-pack 1 0000000001\ni:1f                     0000000000\n=== 18 2027--a--1f.md\n---\nfrom: a\n---\nx\n\n"))
	f.Add([]byte("fleet-pack 1 0000000001\ni:1f                     9999999999\n=== -1 x.md\n"))
	r := &rig{Fleet: must(fleetfs.Init(f.TempDir(), nil))}
	f.Cleanup(func() { _ = r.Close() })
	f.Fuzz(func(t *testing.T, data []byte) {
		r.write("archive/rx/0--9--x.txt", data)
		history := r.history(t)
		found, _ := history.Thread("rx", "1")
		for _, mail := range append(found, history.Search(everything)...) {
			if !mail.Handled || !protocol.ValidName(mail.From) {
				t.Fatalf("a pack gave %+v", mail)
			}
		}
	})
}
