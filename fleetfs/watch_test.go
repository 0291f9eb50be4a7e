package fleetfs_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/testbin"
)

// watch runs a watch on rx until the test ends, and passes on each subject.
func (r *rig) watch(t *testing.T, poll time.Duration) <-chan string {
	subjects, ended := make(chan string, 10_000), make(chan struct{})
	watch := r.rx.Watch("here")
	watch.Poll = poll
	go func() {
		defer close(ended)
		_ = watch.Run(t.Context(), func(_ *fleetfs.Agent, mail []fleetfs.Mail) (bool, error) {
			for _, each := range mail {
				subjects <- each.Subject
			}
			return false, nil
		})
	}()
	t.Cleanup(func() { <-ended })
	testbin.Eventually(t, "it listens", func() bool { return r.Listening("here")["rx"] })
	return subjects
}

func TestEventsAloneDeliverABurstOnceEach(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	subjects := r.watch(t, time.Hour)
	const burst = 600 // more than the queue of events holds
	for i := range burst {
		m := r.plant("staged", note(fmt.Sprint(i)))
		must(0, os.Rename(r.Path("staged/"+string(m.Name())), r.Path("inbox/rx/"+string(m.Name()))))
	}
	must(r.tx.Send(fleetfs.Draft{To: []string{"rx"}, Subject: "last"}))
	seen := map[string]bool{}
	for len(seen) <= burst {
		subject := <-subjects
		if seen[subject] {
			t.Fatalf("%s came twice", subject)
		}
		seen[subject] = true
	}
}

func TestThePollDeliversWhenNoEventComes(t *testing.T) {
	t.Parallel()
	// Until is given no directory, so no event can come.
	r := newRig(t)
	looks := 0
	err := fleetfs.Until(t.Context(), time.Millisecond, func() []string { return nil }, func(bool) (bool, error) {
		if looks++; looks == 3 {
			r.plant("inbox/rx", note("unannounced"))
			return false, nil
		}
		return len(r.Unread("rx")) == 1, nil
	})
	if err != nil || looks != 4 {
		t.Errorf("%d looks, %v", looks, err)
	}
}

func TestAWatchOutlivesItsInboxBeingReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	subjects := r.watch(t, 10*time.Millisecond)
	must(0, os.RemoveAll(r.Path("inbox/rx")))
	must(r.tx.Send(fleetfs.Draft{To: []string{"rx"}, Subject: "after"}))
	if got := <-subjects; got != "after" {
		t.Errorf("got %q", got)
	}
}

func TestOtherMachinesSeeAListenerUntilItStops(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- r.rx.Watch("here").Run(ctx, nil) }()
	testbin.Eventually(t, "it is announced", func() bool { return len(r.glob("listening/rx.yml")) == 1 })

	elsewhere := newRig(t)
	elsewhere.write("listening/rx.yml", must(os.ReadFile(r.Path("listening/rx.yml"))))
	elsewhere.write("listening/tx.yml", []byte("machine: here\nuntil: 2001-01-01T00:00:00Z\n"))
	if got := elsewhere.Listening("there"); !got["rx"] || got["tx"] {
		t.Errorf("another machine sees %v", got)
	}
	stop()
	if <-ended; len(r.Listening("here"))+len(r.Listening("there")) != 0 {
		t.Error("it still shows as listening")
	}
}

func TestAWatchThatEndsLeavesTheNoticeToAnotherThatWaits(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	leave, _ := r.rx.Occupy(t.Context(), "waker", "here")
	leaveToo, _ := r.rx.Occupy(t.Context(), "other", "here")
	announced := func() bool { return len(r.glob("listening/rx.yml")) == 1 }
	testbin.Eventually(t, "it is announced", announced)

	leave()
	if !announced() {
		t.Error("other machines no longer see the watch that still waits")
	}
	leaveToo()
	if announced() {
		t.Error("the notice outlived the last watch")
	}
}
