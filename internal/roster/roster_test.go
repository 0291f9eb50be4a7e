package roster

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A member is a machine with its key. Its device id is its name in capitals.
type member struct {
	*Roster
	key ed25519.PrivateKey
}

func newMember(name string) member {
	seed := sha256.Sum256([]byte(name))
	key := ed25519.NewKeyFromSeed(seed[:])
	self := Machine{Device: strings.ToUpper(name), Key: key.Public().(ed25519.PublicKey), Kind: Owner, Description: Description{Name: name, Serial: 1}}
	return member{&Roster{Self: self}, key}
}

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func pair(t failer, a, b member) {
	t.Helper()
	for _, err := range []error{a.Admit(b.Self), b.Admit(a.Self)} {
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
}

func (m member) host(t failer, guest member, fleet string) {
	t.Helper()
	entry := guest.Self
	entry.Kind, entry.Shares = Guest, []Share{{m.Self.Device, fleet}}
	if err := m.Admit(entry); err != nil {
		t.Fatalf("%v", err)
	}
}

func (m member) remove(t failer, name string) {
	t.Helper()
	if _, err := m.Remove(name); err != nil {
		t.Fatalf("%v", err)
	}
}

func (m member) hear(from ...member) {
	var files [][]byte
	for _, other := range from {
		files = append(files, other.Sign(other.key))
	}
	m.Merge(files)
}

func gossip(members ...member) {
	for range members {
		for _, m := range members {
			m.hear(members...)
		}
	}
}

func (m member) knows(t failer, want string) {
	t.Helper()
	var names []string
	for _, machine := range m.Machines {
		names = append(names, machine.Name)
	}
	if slices.Sort(names); strings.Join(names, " ") != want {
		t.Fatalf("%s knows %q, want %q", m.Self.Name, names, want)
	}
}

func TestAChainOfPairingsMeetsInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "b", "c", "d", "e"}
		var members []member
		for i, name := range names {
			if members = append(members, newMember(name)); i > 0 {
				pair(t, members[i], members[rapid.IntRange(0, i-1).Draw(t, "inviter")])
			}
		}
		reader := rapid.IntRange(0, len(names)-1).Draw(t, "reader")
		members[reader].hear(rapid.Permutation(slices.Concat(members, members)).Draw(t, "files")...)
		members[reader].knows(t, strings.Join(slices.Delete(names, reader, reader+1), " "))
	})
}

func TestOnlyAPinnedOwnersSignatureCounts(t *testing.T) {
	a, b, guest, stranger := newMember("a"), newMember("b"), newMember("guest"), newMember("stranger")
	pair(t, a, b)
	a.host(t, guest, "bridge")
	for _, outsider := range []member{guest, stranger} {
		pair(t, outsider, newMember("friend"))
		outsider.Removals = []Removal{{Device: "B", Admission: 1}}
	}
	b.Machines = append(b.Machines, Machine{Device: "X", Kind: Owner, Admission: 1, Description: Description{Name: "x"}})
	genuine := b.Sign(b.key)
	a.Merge([][]byte{guest.Sign(guest.key), stranger.Sign(stranger.key), b.Sign(guest.key), bytes.Replace(genuine, []byte(`"x"`), []byte(`"y"`), 1), nil, []byte("\n{}")})
	a.knows(t, "b guest")
	if signer, _ := a.Signer(guest.Self.Key); signer.Kind != Guest {
		t.Errorf("the guest signs as %q", signer.Kind)
	}
	a.Merge([][]byte{genuine})
	a.knows(t, "b guest x")
}

func TestRemoval(t *testing.T) {
	a, lost, c, guest := newMember("a"), newMember("lost"), newMember("c"), newMember("guest")
	pair(t, a, lost)
	pair(t, lost, c) // so c knows a only on the word of the machine that is removed
	lost.host(t, guest, "bridge")
	gossip(a, lost, c)
	before := c.Sign(c.key)
	a.remove(t, "lost")

	// While c has not heard, the lost machine brings in another.
	pair(t, lost, newMember("accomplice"))
	c.hear(lost)
	c.knows(t, "a accomplice guest lost")
	a.hear(c, lost)
	a.knows(t, "c")
	c.hear(lost, a)
	c.knows(t, "a")

	lost.remove(t, "c")
	a.Merge([][]byte{before, lost.Sign(lost.key)})
	a.knows(t, "c")
	if _, trusted := c.Signer(lost.Self.Key); trusted {
		t.Error("a removed machine's key is still trusted")
	}
}

func TestPairingAgainAfterRemoval(t *testing.T) {
	a, b, c, asleep := newMember("a"), newMember("b"), newMember("c"), newMember("asleep")
	for _, other := range []member{b, c, asleep} {
		pair(t, a, other)
	}
	gossip(a, b, c, asleep)
	a.remove(t, "b")
	gossip(a, b, c)
	c.knows(t, "a asleep")
	pair(t, c, b)
	gossip(a, b, c, asleep)
	a.knows(t, "asleep b c")
	asleep.knows(t, "a b c")
	asleep.remove(t, "b")
	gossip(a, b, c, asleep)
	c.knows(t, "a asleep")
}

func TestAGuestConnectsOnlyToItsHost(t *testing.T) {
	a, b, guest := newMember("a"), newMember("b"), newMember("guest")
	pair(t, a, b)
	a.host(t, guest, "bridge")
	a.Device("GUEST").Shares = append(a.Device("GUEST").Shares, Share{"B", "private"})
	b.hear(a)
	b.hear(a)
	if b.knows(t, "a guest"); len(b.Peers()) != 1 || b.Gets(*b.Device("GUEST"), "private") {
		t.Errorf("b shares with a guest that it never invited: %+v", b.Peers())
	}
	if !a.Gets(*a.Device("GUEST"), "bridge") || a.Gets(*a.Device("GUEST"), "private") {
		t.Error("a shares the wrong fleet")
	}
	b.remove(t, "guest")
	a.hear(b)
	a.knows(t, "b")
}

func TestAdmitAndRemoveExplainThemselves(t *testing.T) {
	a, b, twin := newMember("a"), newMember("b"), newMember("twin-of-b")
	twin.Self.Name = "b"
	pair(t, a, b)
	pair(t, a, twin)
	removing := func(name string) error { _, err := a.Remove(name); return err }
	for want, err := range map[string]error{
		"is this machine: use": a.Admit(a.Self),
		"your own machines":    a.Admit(Machine{Device: "B", Kind: Stock}),
		"no signing key":       a.Admit(Machine{Device: "C", Kind: Owner}),
		"signing key of b":     a.Admit(Machine{Device: "C", Kind: Guest, Key: b.Self.Key}),
		"by its device":        removing("b"),
		"from another one":     removing("a"),
		"no machine":           removing("z"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	a.remove(t, "twin-of")
	a.knows(t, "b")
}

func TestSettingsAgree(t *testing.T) {
	a, b := newMember("a"), newMember("b")
	pair(t, a, b)
	a.Set("key", "z")
	b.Set("key", "y")
	gossip(a, b)
	if a.Settings["key"] != b.Settings["key"] {
		t.Fatalf("set at once: %v and %v", a.Settings, b.Settings)
	}
	b.Set("key", "later")
	if gossip(a, b); a.Settings["key"].Value != "later" {
		t.Errorf("the later value lost to %v", a.Settings)
	}
}
