package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// A tree maps a file to its content. A check fails on the content "bad", or on
// "left" together with "right". A reviewer blocks the content "ugly".
type tree map[string]string

func (t tree) has(content string) bool {
	return slices.Contains(slices.Collect(maps.Values(t)), content)
}

func (t tree) fails() bool { return t.has("bad") || t.has("left") && t.has("right") }

type simCommit struct {
	parent string
	tree   tree
	change string // the head that its trailer names
}

// A world is a remote, a forge and a clock, which one or two machines share.
type world struct {
	t      *testing.T
	seed   uint64
	random *rand.Rand
	now    time.Time
	story  []string

	commits  map[string]simCommit
	derived  map[string]string
	base     string
	branches map[string]string
	github   bool
	guarded  bool // the base takes only pull requests
	pulls    map[string]Pull

	faults   float64 // the chance that an effect fails
	effects  int
	crashAt  func() bool
	passed   map[string]bool // commits
	approved map[string]bool // patches, by content
	flakes   int
	landed   map[string]int // by head
}

type crash struct{}

var errFault = errors.New("a simulated fault")

func (w *world) say(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("seed %d: %s\n%s", w.seed, fmt.Sprintf(format, args...), strings.Join(w.story[max(0, len(w.story)-120):], "\n"))
}

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

// effect may fail before it happens, fail after it has happened, or be the last
// thing that a process does.
func (w *world) effect(what string, do func() error) error {
	if w.chance(w.faults) {
		w.say("%s: not done", what)
		return errFault
	}
	err := do()
	w.say("%s: %v", what, err)
	if w.effects++; w.crashAt() {
		w.say("CRASH")
		panic(crash{})
	} else if w.chance(w.faults) {
		w.say("its answer is lost")
		return errFault
	}
	return err
}

func (w *world) commit(parent string, edits tree, change string) string {
	id, files := fmt.Sprint("c", len(w.commits)), tree{}
	maps.Copy(files, w.commits[parent].tree)
	maps.Copy(files, edits)
	w.commits[id] = simCommit{parent, files, change}
	return id
}

// derive is commit for a train. As in git, the same content makes the same commit.
func (w *world) derive(parent string, edits tree, change string) string {
	key := fmt.Sprint(parent, edits, change)
	if w.derived[key] == "" {
		w.derived[key] = w.commit(parent, edits, change)
	}
	return w.derived[key]
}

// edits returns what a commit changes.
func (w *world) edits(id string) tree {
	edits := maps.Clone(w.commits[id].tree)
	maps.DeleteFunc(edits, func(file, content string) bool { return w.commits[w.commits[id].parent].tree[file] == content })
	return edits
}

// replay returns what is left of a commit's edits on another, or nil on a conflict.
func (w *world) replay(id, onto string) tree {
	edits := w.edits(id)
	for file, content := range edits {
		if there := w.commits[onto].tree[file]; there == content {
			delete(edits, file)
		} else if there != w.commits[w.commits[id].parent].tree[file] {
			return nil
		}
	}
	return edits
}

func (w *world) history(id string) (ids []string) {
	for ; id != ""; id = w.commits[id].parent {
		ids = append(ids, id)
	}
	return ids
}

func (w *world) landedIn(tip string) map[string]string {
	landed := map[string]string{}
	for _, id := range w.history(tip) {
		landed[w.commits[id].change] = id
	}
	delete(landed, "")
	return landed
}

// advance is the one way in which a train moves the base, so the promises are checked here.
func (m *machine) advance(to, tested string) {
	added := m.history(to)
	if !m.passed[tested] || !maps.Equal(m.commits[to].tree, m.commits[tested].tree) || !slices.Contains(added, m.base) {
		m.fail("the base moved to %s, which was not tested on it", to)
	}
	for _, id := range added[:slices.Index(added, m.base)] {
		head := m.commits[id].change
		if m.landed[head]++; m.landed[head] > 1 {
			m.fail("%s landed twice", head)
		} else if !m.approved[fmt.Sprint(m.edits(id))] {
			m.fail("%s landed with no approval", head)
		}
		if !slices.ContainsFunc(m.Branches(), func(b *state.Branch) bool {
			return b.Latest().Head == head && b.Latest().Open() && b.Latest().Drop == nil && b.HeldBy == "" && !m.pulls[b.Name].Held
		}) {
			m.fail("%s landed, though it was held or not on offer", head)
		}
	}
	m.base = to
}

func (m *machine) Look(_ context.Context, _ []string) (view View, err error) {
	err = m.effect("look", func() error {
		view = View{Base: m.base, Heads: maps.Clone(m.branches), Landed: m.landedIn(m.base)}
		view.Settings = fmt.Appendf(nil, "check: test\nslots: %d\ngithub: %t", 1+m.seed%4, m.github)
		return nil
	})
	if err == nil {
		maps.Copy(m.everLanded, view.Landed)
	}
	return view, err
}

func (m *machine) Squash(_ context.Context, head, onto string) (Patch, error) {
	patch := Patch{Head: head, Onto: onto, Landed: m.landedIn(onto)[head], Title: head}
	switch edits := m.replay(head, onto); {
	case patch.Landed != "":
	case m.everLanded[head] != "":
		patch.Flaw = Removed("main")
	case edits == nil:
		patch.Flaw = &Flaw{state.Conflict, "conflict"}
	case len(edits) == 0:
		patch.Flaw = &Flaw{state.NothingToLand, "empty"}
	default:
		patch.Commit = m.derive(onto, edits, "patch of "+head)
	}
	return patch, m.effect("squash "+head, func() error { return nil })
}

func (m *machine) Couple(_ context.Context, patch Patch, parent string, _ bool) (commit string, _ error) {
	if edits := m.replay(patch.Commit, parent); len(edits) > 0 {
		commit = m.derive(parent, edits, patch.Head)
	}
	return commit, m.effect(fmt.Sprint("couple ", patch.Head, " on ", parent, " as ", commit), func() error { return nil })
}

func (m *machine) Difference(_ context.Context, earlier *state.Inspection, patch Patch) (Difference, error) {
	return Difference{Same: earlier != nil && maps.Equal(m.edits(earlier.Patch), m.edits(patch.Commit)), Commit: patch.Commit}, nil
}

func (m *machine) Push(_ context.Context, from, to string) error {
	err := m.effect("push "+to, func() error {
		if m.guarded || m.chance(m.faults) {
			return &Refusal{Reason: "refused", Protected: m.guarded}
		} else if m.base != from {
			return ErrMoved
		}
		m.advance(to, to)
		return nil
	})
	if err == nil {
		maps.Copy(m.everLanded, m.landedIn(to))
	}
	return err
}

func (m *machine) SameTree(_ context.Context, a, b string) (bool, error) {
	return maps.Equal(m.commits[a].tree, m.commits[b].tree), nil
}

func (m *machine) Required(context.Context, settings.GitHub) (int, error) { return 0, nil }

func (m *machine) Pulls(context.Context) (map[string]Pull, error) {
	return maps.Clone(m.pulls), m.effect("list pulls", func() error { return nil })
}

func (m *machine) Pull(context.Context, int) (Pull, bool, error) { return Pull{}, false, nil }

func (m *machine) Open(_ context.Context, branch, _, _ string) (pull Pull, err error) {
	err = m.effect("open "+branch, func() error {
		if _, open := m.pulls[branch]; open {
			return &Refusal{Reason: "it has one already"}
		}
		pull = Pull{Number: len(m.story), URL: branch, Head: m.branches[branch]}
		m.pulls[branch] = pull
		return nil
	})
	return pull, err
}

func (m *machine) Close(_ context.Context, pull Pull, _ string) error {
	return m.effect("close "+pull.URL, func() error {
		delete(m.pulls, pull.URL)
		return nil
	})
}

func (m *machine) Merge(_ context.Context, pull Pull, head, _, _ string) (commit string, err error) {
	err = m.effect("merge "+head, func() error {
		if m.commits[head].parent != m.base {
			return &Refusal{Reason: "not up to date"}
		}
		commit = m.commit(m.base, m.edits(head), m.commits[head].change)
		m.advance(commit, head)
		delete(m.pulls, pull.URL)
		return nil
	})
	return commit, err
}
