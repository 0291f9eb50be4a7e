package treewatch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestTheQueueHoldsBackWhatCanWait(t *testing.T) {
	q, start := newQueue(), time.Now()
	expect := func(after time.Duration, want string) {
		t.Helper()
		if got := strings.Join(q.take(start.Add(after)), " "); got != want {
			t.Fatalf("after %v: got %q, want %q", after, got, want)
		}
	}
	q.add("sent", complete, start)
	q.add("typed", complete, start)
	q.add("typed", growing, start)
	q.add("gone", removed, start)
	expect(0, "sent")
	expect(writePause, "typed")
	q.add("gone-too", removed, start.Add(settle/2))
	expect(settle, "") // the deleting has not stopped
	expect(settle*3/2, "gone gone-too")
	if _, waiting := q.next(); waiting {
		t.Error("an empty queue asks to be woken")
	}

	for at := time.Duration(0); at <= longestWait; at += writePause / 2 {
		q.add("log", growing, start.Add(at))
	}
	expect(longestWait, "log")
	for i := range 2*helping + 1 {
		q.add(strconv.Itoa(i), removed, start)
	}
	for i, want := range []int{helping, helping, 1} {
		if got := len(q.take(start.Add(settle + time.Duration(i)*helpingPause))); got != want {
			t.Errorf("helping %d has %d paths, want %d", i, got, want)
		}
	}
}

type recorder struct {
	sync.Mutex
	failures int
	scanned  []string
}

func (*recorder) Notice(string, bool) bool { return false }

func (r *recorder) Scan(paths []string) error {
	r.Lock()
	defer r.Unlock()
	if r.failures--; r.failures >= 0 {
		return errors.New("the disk is full")
	}
	r.scanned = append(r.scanned, paths...)
	return nil
}

func (r *recorder) await(t *testing.T, path string) []string {
	t.Helper()
	var scanned []string
	testbin.Eventually(t, path+" is scanned", func() bool {
		r.Lock()
		defer r.Unlock()
		scanned = slices.Clone(r.scanned)
		return slices.Contains(scanned, filepath.FromSlash(path))
	})
	return scanned
}

func write(t *testing.T, dir, path string) {
	t.Helper()
	path = filepath.Join(dir, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte("text"), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func TestExactPathsAreScanned(t *testing.T) {
	t.Parallel()
	dir, scans := t.TempDir(), &recorder{failures: 1}
	write(t, dir, ".fleet-local/lock")
	go Arm(dir, scans).Run(t.Context())
	write(t, dir, "inbox/rx/first.md")
	scans.await(t, "inbox")
	for _, path := range []string{".fleet-local/lock", "inbox/rx/.tmp-1", "inbox/rx/.syncthing.x.tmp", "inbox/rx/second.md"} {
		write(t, dir, path)
	}
	for _, path := range scans.await(t, "inbox/rx/second.md") {
		if strings.HasPrefix(filepath.Base(path), ".") || strings.HasPrefix(path, ".") {
			t.Errorf("%s was scanned", path)
		}
	}
	if err := os.Rename(filepath.Join(dir, "inbox", "rx"), filepath.Join(dir, "inbox", "moved")); err != nil {
		t.Fatal(err)
	}
	scans.await(t, "inbox/moved")
	write(t, dir, "inbox/moved/third.md")
	scans.await(t, "inbox/moved/third.md")
}

func TestThePollStandsInForEvents(t *testing.T) {
	t.Parallel()
	dir, scans := t.TempDir(), &recorder{}
	write(t, dir, "inbox/rx/first.md")
	if err := os.Chtimes(filepath.Join(dir, "inbox", "rx"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	deaf := Arm(dir, scans)
	_ = deaf.notify.Close()
	deaf.notify, deaf.poll = nil, 10*time.Millisecond
	go deaf.Run(t.Context())
	write(t, dir, "inbox/rx/second.md")
	scans.await(t, "inbox/rx")
}

func TestAnOverflowScansEverything(t *testing.T) {
	t.Parallel()
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	room, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || room > 1<<21 {
		t.Skip("skipped: this test needs inotify, with a queue that it can fill")
	}
	dir, scans := t.TempDir(), &recorder{}
	names := []string{"a", "b"} // the kernel merges an event with one just like it
	for _, name := range names {
		write(t, dir, name)
	}
	busy := Arm(dir, scans)
	busy.poll = time.Hour
	for i := range room + 8*eventBuffer {
		_ = os.Chmod(filepath.Join(dir, names[i%2]), 0o600)
	}
	write(t, dir, "inbox/rx/unheard.md")
	go busy.Run(t.Context())
	scans.await(t, ".")
	write(t, dir, "inbox/rx/next.md")
	scans.await(t, "inbox/rx/next.md")
}
