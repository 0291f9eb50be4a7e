package fleetfs_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// dated sets the time of each directory of handled mail. One in the future is
// never trusted, so a look then reads everything.
func (r *rig) dated(offset time.Duration) {
	for _, dir := range append(r.glob("inbox/*/done"), r.glob("archive/*")...) {
		must(0, os.Chtimes(dir, time.Time{}, time.Now().Add(offset)))
	}
}

// damaged calls check after each of some harms to the files that match a pattern.
func (r *rig) damaged(t *testing.T, pattern string, check func()) {
	require.NotEmpty(t, r.glob(pattern))
	for _, harm := range []func([]byte) []byte{
		func(data []byte) []byte { return data[:len(data)/2] },
		func(data []byte) []byte { return make([]byte, len(data)) },
		func(data []byte) []byte { clear(data[len(data)/2 : len(data)*9/10]); return data },
		func(data []byte) []byte { return bytes.ReplaceAll(data, []byte{1}, []byte{2}) },
	} {
		for _, path := range r.glob(pattern) {
			must(0, os.WriteFile(path, harm(must(os.ReadFile(path))), 0o666))
		}
		check()
		check() // on what the first made
	}
}

func TestTheCatalogChangesNoAnswer(t *testing.T) {
	t.Parallel()
	r, dice := newRig(t), rand.New(rand.NewPCG(1, 2))
	agent := func(i int) string { return fmt.Sprint("agent-", i) }
	var all []protocol.Message
	plant := func(to, tray string) {
		m := protocol.Message{From: agent(dice.IntN(4)), To: to, Type: protocol.Task, Subject: fmt.Sprint("number ", len(all))}
		if len(all) > 0 && dice.IntN(2) == 0 {
			parent := all[dice.IntN(len(all))]
			m.From, m.Type, m.ReplyTo = parent.To, protocol.Reply, parent.ID
		}
		all = append(all, r.plant("inbox/"+to+tray, m))
	}
	for i := range 300 {
		if plant(agent(i%60), "/done"); i%2 == 0 {
			plant(agent(0), "/done")
		}
	}
	r.join(agent(0)) // which packs
	require.NoError(t, r.join(agent(59)).Retire())
	require.Empty(t, r.glob("inbox/"+agent(59)))

	answers := func() (got []any) {
		h := r.History()
		defer h.Close()
		for i := range 4 {
			sent, more := h.SentBy(agent(i), 5)
			everything, _ := h.SentBy(agent(i), 0)
			require.Equal(t, everything[len(everything)-5:], sent)
			found, _ := h.Grep(fmt.Sprint("number ", i+1), 3)
			got = append(got, sent, more, h.Awaited(agent(i)), found)
		}
		for i := len(all) - 1; i >= 0; i -= 23 {
			got = append(got, must(h.Thread("", all[i].ID)), must(h.Find("", all[i].ID[:8])))
		}
		return got
	}
	r.dated(time.Hour)
	want := answers()
	r.dated(-time.Hour)
	check := func() { require.Equal(t, want, answers()) }
	check()
	r.damaged(t, ".fleet-local/catalog", check)

	for i := range 20 {
		plant(agent(i*3), []string{"", "/done"}[i%2])
	}
	plant("newcomer", "/done")
	got := answers()
	r.dated(time.Hour)
	require.Equal(t, answers(), got)
	require.NotEqual(t, want, got)
}

func TestASieveChangesNoAnswer(t *testing.T) {
	t.Parallel()
	r, dice := newRig(t), rand.New(rand.NewPCG(3, 4))
	words := strings.Fields("refund İstanbul STRASSE Straße \u212Aelvin naïve 日本語 \"quoted\" a the rounding\nup")
	var texts []string
	for i := range 600 {
		m := note(fmt.Sprintf("%s \"%x\"", words[dice.IntN(len(words))], dice.Uint32()))
		for range 40 {
			m.Body += fmt.Sprintf(" %s %x", words[dice.IntN(len(words))], dice.IntN(1<<16))
		}
		if texts = append(texts, m.Subject, r.plant("inbox/rx/done", m).Body); i%200 == 199 {
			r.rx.Tidy()
		}
	}
	needles := []string{"a", "kelvin", "nowhere at all", "subject", "rounding\nup"}
	for range 25 {
		letters := []rune(texts[dice.IntN(len(texts))])
		start := dice.IntN(len(letters) - 3)
		needles = append(needles, string(letters[start:min(len(letters), start+3+dice.IntN(12))]))
	}
	every := r.history(t).Search(everything)
	check := func() {
		for _, needle := range needles {
			want := slices.DeleteFunc(slices.Clone(every), func(m fleetfs.Mail) bool {
				return !strings.Contains(strings.ToLower(m.Subject+"\x00"+m.Body), strings.ToLower(needle))
			})
			h := r.History()
			all, _ := h.Grep(needle, 0)
			last, more := h.Grep(needle, 10)
			h.Close()
			require.True(t, slices.EqualFunc(want, all, sameFile), "%q", needle)
			require.True(t, slices.EqualFunc(want[max(0, len(want)-10):], last, sameFile) && more == (len(want) > 10), "%q", needle)
		}
	}
	check()
	needles = needles[:9]
	r.damaged(t, ".fleet-local/sieves/rx/*", check)

	r.plantHandled(2000)
	r.rx.Tidy()
	r.history(t).Grep("nowhere", 0)
	require.Len(t, r.glob(".fleet-local/sieves/rx/*"), len(r.glob("archive/rx/*")), "those of merged packs are gone")
}

func sameFile(a, b fleetfs.Mail) bool { return a.File == b.File }

func TestATaskThatWasHandedOnIsSentWithAllItsCopies(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.join("heir")
	task := r.plant("inbox/rx", protocol.Message{From: "tx", To: "rx", Type: protocol.Task, Subject: "old"})
	r.plantHandled(5)
	must(r.rx.HandOff(fleetfs.Handoff{To: "heir", Topic: "job", Text: func([]fleetfs.Mail, []fleetfs.Outgoing) string { return "all yours" }}))
	sent, more := r.history(t).SentBy("tx", 2)
	require.True(t, more)
	require.Equal(t, []any{2, task.ID, 2}, []any{len(sent), sent[0].Message.ID, len(sent[0].Copies)})
}
