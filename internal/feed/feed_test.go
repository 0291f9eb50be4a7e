package feed

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/watchcost"
)

type rig struct {
	*testing.T
	*Feed
	dir     string
	changes <-chan Change
	running atomic.Bool
}

func newRig(t *testing.T, limits limits, dirs ...string) *rig {
	r := &rig{T: t, dir: t.TempDir()}
	for _, dir := range dirs {
		require.NoError(t, os.MkdirAll(filepath.Join(r.dir, dir), 0o700))
	}
	r.Feed = start(t.Context(), Places{Root: filepath.Join(r.dir, "root"), Home: filepath.Join(r.dir, "home"), Running: r.running.Load}, limits)
	r.changes = r.Subscribe(t.Context())
	return r
}

func (r *rig) append(path string) {
	path = filepath.Join(r.dir, path)
	require.NoError(r, os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(r, err)
	_, err = file.WriteString("more\n")
	require.NoError(r, err)
	require.NoError(r, file.Close())
}

func (r *rig) await(kind Kind) {
	r.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case change := <-r.changes:
			if change.In("a")&kind != 0 {
				return
			}
		case <-timeout:
			r.Fatalf("no change of the kinds %b", kind)
		}
	}
}

func eventsAlone() limits {
	l := systemLimits()
	l.rescan, l.poll = time.Hour, time.Hour
	return l
}

func pollsAlone() limits {
	l := systemLimits()
	l.budget, l.rescan, l.poll = 0, time.Hour, 5*time.Millisecond
	return l
}

func TestEverySortOfChangeIsReportedInDirectoriesThatAreNew(t *testing.T) {
	for name, limits := range map[string]limits{"events": eventsAlone(), "polls": pollsAlone()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, limits, "root", "home")
			for _, name := range []string{"first", "second"} {
				for dir, kind := range map[string]Kind{
					"root/a/agents": Agents, "root/a/inbox/api": Mail, "root/a/context": Context, "root/a/records/claims": Claims,
					"root/a/records/signed": Records, "root/a/posts": Posts, "root/a/records/memory": Memory,
					"home/own/records/signed": Own, "home/drafts/a": Drafts, "home/node": Node, "home": Settings,
				} {
					r.append(dir + "/" + name)
					r.await(kind)
				}
			}
		})
	}
}

func TestAFollowedFileIsReportedOnceItExists(t *testing.T) {
	t.Parallel()
	limits := eventsAlone()
	limits.poll = 5 * time.Millisecond
	r := newRig(t, limits)
	r.Follow(t.Context(), "a", filepath.Join(r.dir, "home", "tasks", "log"))
	for range 3 {
		r.await(Output)
		r.append("home/tasks/log")
	}
	r.await(Output)
}

func TestInboxesBeyondTheBudgetArePolled(t *testing.T) {
	t.Parallel()
	limits := limits{budget: 100, cost: watchcost.Descriptors, rescan: time.Hour, poll: 5 * time.Millisecond}
	dirs := []string{"home", "root/a/records/signed"}
	for i := range 500 {
		dirs = append(dirs, fmt.Sprintf("root/a/inbox/agent-%03d", i))
	}
	r := newRig(t, limits, dirs...)
	watched := r.watcher.notify.WatchList()
	require.LessOrEqual(t, len(watched), limits.budget)
	require.Contains(t, watched, filepath.Join(r.dir, "root", "a", "records", "signed"))
	r.append("root/a/inbox/agent-499/letter")
	r.await(Mail)
}

func TestAReplacedDirectoryIsWatchedAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, eventsAlone(), "home", "root/a/posts")
	require.NoError(t, os.Rename(filepath.Join(r.dir, "root", "a", "posts"), filepath.Join(r.dir, "old")))
	r.await(Posts)
	for _, name := range []string{"one", "two"} {
		r.append("root/a/posts/" + name)
		r.await(Posts)
	}
}

func TestLocksAreNoChangeAndAKilledNodeIs(t *testing.T) {
	t.Parallel()
	limits := eventsAlone()
	limits.rescan = 5 * time.Millisecond
	r := newRig(t, limits, "home", "root")
	r.running.Store(true)
	require.Equal(t, Change{"": Node}, <-r.changes)

	r = newRig(t, eventsAlone(), "home/drafts/a", "root/a/posts")
	r.append("home/drafts/a/one.lock")
	r.append("root/a/posts/one")
	require.Equal(t, Change{"a": Posts}, <-r.changes)
}

func TestABusyViewerGetsOneChangeForAll(t *testing.T) {
	f := &Feed{}
	changes := f.Subscribe(t.Context())
	f.publish(Change{"a": Mail})
	f.publish(Change{"a": Posts, "b": Agents})
	require.Equal(t, Change{"a": Mail | Posts, "b": Agents}, <-changes)
	require.Empty(t, changes)
}
