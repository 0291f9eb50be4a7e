package main

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/audit"
	"github.com/fleetfs/fleet/internal/chaos/diary"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// A row has the keys that the driver reads in any of fleet's lists.
type row struct{ ID, Name, Branch, State, Reason, Command, Text string }

func list(m *stage.Machine, args ...string) (rows []row, err error) {
	output, err := m.Run(append(args, "--json")...)
	if err != nil {
		return nil, err
	}
	return rows, json.Unmarshal([]byte(output), &rows)
}

// attend is a person who goes from machine to machine. They note how each steer
// is said to have ended, and approve each command at two machines at once.
func (w *world) attend(ctx context.Context) {
	var approvals sync.WaitGroup
	defer approvals.Wait()
	noted := map[[3]string]bool{}
	for dice := dice("person", 0); pause(ctx, w.span/time.Duration(w.tasks)/2); {
		m, other := pick(dice, w.machines), pick(dice, w.machines)
		steers, _ := list(m, "steers") // if it is killed, there is a next time
		for _, steer := range steers {
			if seen := [3]string{m.Name, steer.ID, steer.State}; audit.Final(steer.State) && !noted[seen] {
				noted[seen] = true
				w.diary.Write(diary.Note{Event: diary.Ended, Who: m.Name, ID: steer.ID, Text: steer.State})
			}
		}
		gates, _ := list(m, "approve")
		for _, gate := range gates {
			if gate.State == "waiting" {
				w.diary.Write(diary.Note{Event: diary.Approving, What: strings.TrimPrefix(gate.Command, "chaos gated ")})
				for _, at := range []*stage.Machine{m, other} {
					approvals.Go(func() { _, _ = at.Run("approve", gate.ID, "--yes", "--for", "24h") })
				}
			}
		}
	}
}

// pause reports whether ctx outlasted it.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// unfinished lists the work that some machine says is still going on.
func (w *world) unfinished() (left []string) {
	for _, m := range w.machines {
		for _, open := range []struct{ command, states string }{
			{"tasks", "queued running waiting parked"},
			{"steers", "queued delivered overdue"},
			{"train", "queued checking reviewing held blocked"},
			{"approve", "waiting approved running"},
		} {
			rows, err := list(m, open.command)
			if err != nil {
				left = append(left, m.Name+": "+err.Error())
			}
			for _, r := range rows {
				if strings.Contains(open.states, r.State) {
					left = append(left, strings.Join([]string{m.Name, open.command, r.ID, r.Name + r.Branch, r.State, r.Reason + r.Text}, " "))
				}
			}
		}
	}
	return left
}
