package main

import (
	"fmt"
	"os"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/cast"
)

func (w *world) allMail() int { return w.mailer(0).Messages * w.mailers }

// setPace counts the mail until all is sent. While a tenth of it is on its way,
// it holds the mailers back. So a slow machine takes longer over the same run,
// and is not buried under more work and more faults.
func (w *world) setPace() {
	const reports = 10
	hold := w.diary.Path(cast.Hold)
	for moved, told := time.Now(), 0; int(w.sent.Load()) < w.allMail(); time.Sleep(w.span / 400) {
		sent, handled := 0, 0
		for number := range w.mailers {
			progress := w.mailer(number).Progress()
			sent, handled = sent+progress.Sent, handled+progress.Handled
		}
		if w.sent.Swap(int64(sent)) != int64(sent) {
			moved = time.Now()
		} else if time.Since(moved) > w.patience {
			check(fmt.Errorf("the mail has stood still for %v:\n%s", w.patience, excerpt(w.evidence().Unread())))
		}
		if sent-handled > max(200, w.allMail()/10) {
			check(os.WriteFile(hold, nil, 0o600))
		} else {
			_ = os.Remove(hold)
		}
		if sent*reports/w.allMail() > told && w.span > time.Minute {
			told++
			say("%d messages are sent, and %d copies handled", sent, handled)
		}
	}
}

// keepStep waits until the mail has got as far as one of a number of steps.
func (w *world) keepStep(step, of int) {
	for int(w.sent.Load())*of < step*w.allMail() {
		time.Sleep(w.span / 400)
	}
}
