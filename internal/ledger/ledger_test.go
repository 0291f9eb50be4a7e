package ledger

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

type note struct {
	Text  string   `json:"text"`
	Count int      `json:"count"`
	Loud  bool     `json:"loud"`
	Tags  []string `json:"tags"`
}

func (note) RecordKind() string { return "note" }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A machine has a home of its own, and shares its root with the others.
type machine struct {
	t          *testing.T
	home, root string
	roster     *roster.Roster
}

func newMachine(t *testing.T, root, name string) *machine {
	m := &machine{t: t, home: t.TempDir(), root: root}
	key, _ := must(roster.EnsureSigningKey(m.home)).Public().(ed25519.PublicKey)
	m.roster = &roster.Roster{Self: roster.Machine{Device: name, Key: key, Kind: roster.Owner, Description: roster.Description{Name: name}}}
	check(t, m.roster.Save(m.home))
	return m
}

func (m *machine) admit(other *machine, kind roster.Kind) {
	entry := other.roster.Self
	entry.Kind = kind
	check(m.t, m.roster.Admit(entry))
	check(m.t, m.roster.Save(m.home))
}

func (m *machine) open(topic string) *Ledger {
	check(m.t, os.MkdirAll(filepath.Join(m.root, topic, "agents"), 0o700))
	fleet := must(fleetfs.Open(filepath.Join(m.root, topic)))
	m.t.Cleanup(func() { _ = fleet.Close() })
	return must(Open(fleet, m.home))
}

func (m *machine) serve() (*Hub, func()) {
	hub := NewHub(m.home, m.root, slog.New(slog.DiscardHandler))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() { _ = hub.Serve(ctx); close(ended) }()
	stop := func() { cancel(); <-ended }
	m.t.Cleanup(stop)
	hub.Look()
	return hub, stop
}

func write(l *Ledger, subject, text string) state.Entry {
	return must(l.Write(Draft{Subject: subject, By: "test", Payload: note{Text: text}}))
}

func texts(entries []state.Entry) (all []string) {
	for _, n := range state.Each[note](entries) {
		all = append(all, n.Text)
	}
	slices.Sort(all)
	return all
}

func expect(t *testing.T, entries []state.Entry, want ...string) {
	t.Helper()
	if got := texts(entries); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func pathOf(l *Ledger, e state.Entry) string { return l.Fleet.Path(looseDir + "/" + e.FileName()) }

func TestAPayloadComesBackAsItWasWrittenAndOnce(t *testing.T) {
	m := newMachine(t, t.TempDir(), "a")
	sent := note{Text: "two\nlines \"quoted\" # \u2028", Count: -3, Loud: true, Tags: []string{"a\nb"}}
	draft := Draft{Subject: "x/1", By: "test", Payload: sent, ID: KeyID("test", "k")}
	first, again := must(m.open("shop").Write(draft)), must(m.open("shop").Write(draft))
	entries := m.open("shop").About("x/1")
	if got, _ := state.Decode[note](entries[0]); len(entries) != 1 || first.Created != again.Created || !reflect.DeepEqual(got, sent) {
		t.Fatalf("got %+v in %d records", got, len(entries))
	}
}

func TestOnlyAnOwnersSignatureForThisFleetCounts(t *testing.T) {
	root := t.TempDir()
	a := newMachine(t, root, "a")
	owner, guest, removed, stranger := newMachine(t, root, "owner"), newMachine(t, root, "guest"), newMachine(t, root, "removed"), newMachine(t, root, "stranger")
	a.admit(owner, roster.Owner)
	a.admit(guest, roster.Guest)
	a.admit(removed, roster.Owner)
	must(a.roster.Remove("removed"))
	check(t, a.roster.Save(a.home))
	for _, m := range []*machine{owner, guest, removed, stranger} {
		write(m.open("shop"), "x/1", m.roster.Self.Name)
	}
	shop, other := owner.open("shop"), owner.open("other")
	replayed := write(other, "x/1", "replayed")
	check(t, os.Rename(pathOf(other, replayed), pathOf(shop, replayed)))
	altered := pathOf(shop, write(shop, "x/1", "genuine"))
	check(t, os.WriteFile(altered, bytes.Replace(must(os.ReadFile(altered)), []byte("genuine"), []byte("altered"), 1), 0o600))
	unsigned := write(shop, "x/1", "unsigned")
	check(t, os.WriteFile(pathOf(shop, unsigned), must(unsigned.Encode()), 0o600))

	expect(t, a.open("shop").Entries(""), "owner")
}

func TestANodePutsBackWhatIsDeletedOrChanged(t *testing.T) {
	m := newMachine(t, t.TempDir(), "a")
	l := m.open("shop")
	hub, stop := m.serve()
	changes := hub.Subscribe("x/")
	deleted, changed := pathOf(l, write(l, "x/1", "deleted")), pathOf(l, write(l, "x/2", "changed"))
	for seen := map[string]bool{}; !seen["x/1"] || !seen["x/2"]; {
		<-changes.Ready
		for _, change := range changes.Take() {
			seen[change.Subject] = true
		}
	}
	stop()
	original := must(os.ReadFile(changed))
	check(t, os.Remove(deleted))
	check(t, os.WriteFile(changed, []byte("kind: note\n"), 0o600))
	journal := must(os.OpenFile(l.kept(journalFile), os.O_WRONLY|os.O_APPEND, 0))
	must(journal.WriteString("x/3 half.yml a loose 500\nkind: no"))
	check(t, journal.Close())
	expect(t, m.open("shop").Entries(""), "changed", "deleted")

	hub, _ = m.serve()
	write(hub.Ledgers()[0], "x/4", "after the torn frame")
	testbin.Eventually(t, "both are back", func() bool {
		_, err := os.Stat(deleted)
		return err == nil && bytes.Equal(must(os.ReadFile(changed)), original)
	})
	if kept := slices.Collect(frames(must(os.ReadFile(l.kept(journalFile))))); len(kept) != 3 {
		t.Fatalf("the journal has %d records", len(kept))
	}
}

func TestArchivingChangesNoAnswer(t *testing.T) {
	root := t.TempDir()
	a, b := newMachine(t, root, "a"), newMachine(t, root, "b")
	a.admit(b, roster.Owner)
	b.admit(a, roster.Owner)
	l := a.open("shop")
	for i := range 3 {
		write(l, fmt.Sprint("x/", i), fmt.Sprint("first ", i))
	}
	hubA, _ := a.serve()
	hubB, _ := b.serve()
	old := pathOf(l, l.About("x/0")[0])
	oldFile := must(os.ReadFile(old))
	check(t, hubA.Ledgers()[0].Archive("x/0", "x/1"))
	check(t, os.WriteFile(old, oldFile, 0o600)) // it comes back from a machine that was away
	hubB.Look()
	hubA.Look()
	if names := must(l.Fleet.Names(looseDir)); len(names) != 1 {
		t.Fatalf("loose files: %q", names)
	}
	for _, m := range []*machine{a, b} {
		check(t, os.Remove(m.open("shop").kept(indexFile)))
		expect(t, m.open("shop").Entries("x/"), "first 2")
		expect(t, m.open("shop").About("x/1"), "first 1")
		expect(t, m.open("shop").History("x/"), "first 0", "first 1", "first 2")
	}
	write(b.open("shop"), "x/1", "second 1")
	expect(t, a.open("shop").Entries("x/"), "first 1", "first 2", "second 1")
	hubA.Look()
	expect(t, hubA.Ledgers()[0].Entries("x/"), "first 1", "first 2", "second 1")
	check(t, hubA.Ledgers()[0].Archive("x/1"))
	expect(t, a.open("shop").About("x/1"), "first 1", "second 1")

	check(t, os.RemoveAll(l.Fleet.Path(packsDir)))
	testbin.Eventually(t, "the packs are back", func() bool { return len(must(l.Fleet.Names(packsDir))) == 2 })
}

func TestADamagedIndexChangesNoAnswer(t *testing.T) {
	m := newMachine(t, t.TempDir(), "a")
	write(m.open("shop"), "x/1", "archived")
	write(m.open("shop"), "y/1", "of another kind")
	hub, stop := m.serve()
	check(t, hub.Ledgers()[0].Archive("x/1"))
	check(t, hub.Ledgers()[0].Archive("y/1"))
	stop()
	path := m.open("shop").kept(indexFile)
	whole := must(os.ReadFile(path))
	for _, damaged := range [][]byte{{}, whole[:len(whole)/2], make([]byte, len(whole)), bytes.ReplaceAll(whole, []byte(".pack"), []byte(".pick"))} {
		check(t, os.WriteFile(path, damaged, 0o600))
		expect(t, m.open("shop").About("x/1"), "archived")
		expect(t, m.open("shop").History("x/"), "archived")
		expect(t, m.open("shop").History(""), "archived", "of another kind")
	}
	m.serve()
	mended := m.open("shop")
	if expect(t, mended.About("y/1"), "of another kind"); mended.index != nil {
		t.Fatal("the node did not mend the index")
	}
}

func TestAPackIsAcceptedOnceItsSignerIsPaired(t *testing.T) {
	root := t.TempDir()
	a, b := newMachine(t, root, "a"), newMachine(t, root, "b")
	write(a.open("shop"), "x/1", "archived")
	hubA, _ := a.serve()
	check(t, hubA.Ledgers()[0].Archive("x/1"))
	longAgo := time.Now().Add(-time.Hour)
	check(t, os.Chtimes(filepath.Join(root, "shop", packsDir), longAgo, longAgo))
	hubB, _ := b.serve()
	expect(t, hubB.Ledgers()[0].About("x/1"))
	b.admit(a, roster.Owner)
	hubB.Look()
	expect(t, hubB.Ledgers()[0].About("x/1"), "archived")
}

func TestAPostCountsOnlyFromItsMachine(t *testing.T) {
	root := t.TempDir()
	a, b := newMachine(t, root, "a"), newMachine(t, root, "b")
	a.admit(b, roster.Owner)
	check(t, b.open("shop").Post("p", note{Text: "hello"}))
	if got, ok := Posted[note](a.open("shop"), "b", "p"); !ok || got.Text != "hello" {
		t.Fatalf("got %+v", got)
	}
	if _, ok := Posted[note](a.open("shop"), "a", "p"); ok {
		t.Fatal("b's post passed for a's")
	}
}

func TestARecordThatWasArchivedMeanwhileIsNotPublished(t *testing.T) {
	m := newMachine(t, t.TempDir(), "a")
	m.open("shop")
	hub := NewHub(m.home, m.root, slog.New(slog.DiscardHandler))
	hub.Look()
	l := hub.Ledgers()[0]
	entry, publish, err := l.Commit(Draft{Subject: "x/1", By: "test", Payload: note{Text: "quick"}})
	check(t, errors.Join(err, l.Archive("x/1"), publish()))
	if _, err := os.Stat(pathOf(l, entry)); err == nil {
		t.Fatal("it is loose again")
	}
	expect(t, m.open("shop").About("x/1"), "quick")
}
