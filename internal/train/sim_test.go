package train

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

var seeds = flag.Uint64("seeds", 45, "how many worlds to simulate")

// Each simulation checks, at every move of the base, that the commit was tested
// and approved, and that no change lands twice: see machine.advance.

func TestRandomFaultsCrashesAndOutsidePushes(t *testing.T) {
	t.Parallel()
	landed, causes := 0, map[state.Cause]int{}
	for seed := range *seeds {
		w := newWorld(t, seed)
		w.crashAt = func() bool { return w.chance(w.faults / 2) }
		for _, branch := range w.run(60) {
			for _, change := range branch.Changes {
				causes[change.Ending.Cause]++
			}
		}
		landed += len(w.landed)
	}
	t.Logf("%d changes landed; endings by cause: %v", landed, causes)
	for _, cause := range []state.Cause{"", state.FailedCheck, state.BlockedReview, state.Conflict, state.Dropped, state.Replaced} {
		if causes[cause] == 0 {
			t.Errorf("no change ended with the cause %q, so the simulation proves little", cause)
		}
	}
}

func TestACrashAfterEveryEffect(t *testing.T) {
	t.Parallel()
	for seed := range max(4, *seeds/50) {
		for last, effects := 1, 1; last <= effects; last++ {
			w := newWorld(t, seed)
			w.crashAt = func() bool { return w.effects == last }
			w.run(12)
			if effects = w.effects; last == 1 && len(w.landed) == 0 {
				t.Errorf("seed %d lands nothing", seed)
			}
		}
	}
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 7)), now: time.Unix(1e9, 0), faults: 0.03,
		commits: map[string]simCommit{}, derived: map[string]string{}, branches: map[string]string{}, pulls: map[string]Pull{},
		passed: map[string]bool{}, approved: map[string]bool{}, landed: map[string]int{},
		github: seed%3 > 0, guarded: seed%3 == 2,
	}
	w.base = w.commit("", nil, "")
	return w
}

// run has things happen for some steps, and then lets the trains come to rest.
// In some worlds there are two, which hear of each other only now and then.
func (w *world) run(steps int) []*state.Branch {
	machines := make([]*machine, 1+w.seed%5/3)
	for i := range machines {
		machines[i] = &machine{world: w, everLanded: map[string]string{}, reviews: map[string]*simReview{}}
	}
	sync := func() {
		first, last := machines[0], machines[len(machines)-1]
		for _, entry := range slices.Concat(first.entries, last.entries) {
			for _, m := range machines {
				if !slices.ContainsFunc(m.entries, func(e state.Entry) bool { return e.ID == entry.ID }) {
					m.entries, m.folded = append(m.entries, entry), nil
				}
			}
		}
	}
	for range steps {
		m := machines[w.random.IntN(len(machines))]
		if m.meddle(len(machines) == 1); len(machines) > 1 && w.chance(0.3) {
			sync()
		}
		w.now = w.now.Add(time.Duration(w.random.IntN(3000)) * time.Millisecond)
		m.step()
	}

	w.say("CALM")
	sync()
	m := machines[0]
	w.faults = 0
	// The base is red after an outside push, or a rewind into the middle of a stack.
	for _, file := range slices.Sorted(maps.Keys(w.commits[w.base].tree)) {
		if files := w.commits[w.base].tree; files.fails() && (files[file] == "bad" || files[file] == "left") {
			w.base = w.commit(w.base, tree{file: "mended"}, "")
		}
	}
	for _, branch := range m.Branches() {
		m.record(branch.Name, state.Hold{Order: 1e6, Release: true})
		m.label(branch.Name, false)
	}
	for rest := 0; m.train == nil || slices.ContainsFunc(m.Branches(), (*state.Branch).Open) || !m.train.pulls.tidy; rest++ {
		if w.now = w.now.Add(20 * time.Second); rest > 300 {
			w.fail("the train never comes to rest: %+v", m.posted)
		}
		m.step()
	}
	for _, branch := range m.Branches() {
		latest := branch.Latest()
		if inBase := w.landedIn(w.base)[latest.Head] != ""; inBase && !latest.Landed() && len(machines) == 1 {
			w.fail("%s is in the base, and recorded as %+v", branch.Name, latest.Ending)
		}
	}
	return m.Branches()
}

func (w *world) label(branch string, held bool) {
	if pull, open := w.pulls[branch]; open {
		pull.Held = held
		w.pulls[branch] = pull
	}
}

// meddle does one thing that a person or a writer might.
func (m *machine) meddle(alone bool) {
	name := fmt.Sprint("b", m.random.IntN(12))
	branch := m.Branch(name)
	switch roll := m.random.IntN(20); {
	case roll < 11 || branch == nil:
		contents := []string{"bad", "ugly", "left", "right", "a", "b", "c", "d", "e", "f", "g", "h"}
		if roll > 2 || branch == nil { // else the same commit boards again
			file := fmt.Sprint("f", m.random.IntN(14))
			m.branches[name] = m.commit(m.base, tree{file: contents[m.random.IntN(len(contents))]}, "")
		}
		if pull, open := m.pulls[name]; open {
			pull.Head = m.branches[name]
			m.pulls[name] = pull
		}
		m.say("board %s at %s %v", name, m.branches[name], m.edits(m.branches[name]))
		boarding := state.Boarding{Branch: name, Head: m.branches[name], Order: len(m.story)}
		if branch != nil {
			boarding.Drops = branch.Drops
		}
		m.record(name, boarding)
	case roll < 13:
		m.base = m.commit(m.base, tree{"outside": []string{"bad", "x", "y", "z"}[m.random.IntN(4)]}, "")
		m.say("outside push %s %v", m.base, m.edits(m.base))
	case roll < 14:
		// No train can know of a landing that came and went unseen.
		unseen := m.landedIn(m.base)
		maps.DeleteFunc(unseen, func(head, _ string) bool { return m.everLanded[head] != "" })
		if parent := m.commits[m.base].parent; parent != "" && alone && len(unseen) == 0 {
			m.base = parent
			m.say("rewind to %s", parent)
		}
	case roll < 16:
		m.say("hold or release %s", name)
		m.record(name, state.Hold{Order: branch.Hold.Order + 1, Release: branch.HeldBy != ""})
	case roll < 17:
		m.say("drop %s", name)
		m.record(name, state.Drop{Change: branch.Latest().ID})
	case roll < 18:
		m.say("label %s", name)
		m.label(name, !m.pulls[name].Held)
	}
}
