package steward

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// An absence is a machine's, on this one's clock.
type absence struct {
	since time.Time
	told  bool
}

// noteAbsences tells the lead of each machine that has its work and has long been
// out of reach. That is all: a silent machine is not a dead one.
func (a *attendant) noteAbsences(b *lead.Board) (err error) {
	online, stranded := tasks.Online(), map[string][]*lead.Work{}
	for _, work := range b.Work {
		if host := work.Spawn.Host; work.Ours() && work.Open() && host != a.device && !online[host] {
			stranded[host] = append(stranded[host], work)
		}
	}
	absent := map[string]absence{}
	for host, works := range stranded {
		gone, known := a.absent[host]
		if !known {
			gone.since = time.Now()
		}
		limit := a.settings.Duration(home.LeadOffline)
		if due := gone.since.Add(limit); time.Now().Before(due) {
			a.remindAt(due)
		} else if !gone.told {
			// While it is away its records stand still, so a restart here arrives at the same key.
			var names, key []string
			for _, work := range works {
				names, key = append(names, work.Name), append(key, fmt.Sprint(work.ID, work.Seq))
			}
			tellErr := lead.Tell(a.ledger, "offline "+strings.Join(key, " "), "lead.event.offline",
				prompts.Values{"machine": works[0].Spawn.Machine, "span": limit.String(), "names": strings.Join(names, ", ")})
			gone.told, err = tellErr == nil, errors.Join(err, tellErr)
		}
		absent[host] = gone
	}
	a.absent = absent
	return err
}

// readTrains finds the changes that a train cannot go on with.
func (a *attendant) readTrains(b *lead.Board) {
	posts := map[string]state.TrainStatus{}
	for _, work := range b.Work {
		if !work.Boarded() {
			continue
		}
		repo := work.Spawn.Repo
		status, read := posts[repo]
		if !read {
			status, _ = queue.Status(a.ledger, queue.Host(a.ledger, repo))
			posts[repo] = status
		}
		for _, standing := range status.Changes {
			if standing.Change == work.Change().ID && standing.Stage == state.Blocked {
				work.Stall = standing.Reason
			}
		}
	}
}
