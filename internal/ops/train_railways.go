package ops

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// A Railway is all that can be seen of one repository's train.
type Railway struct {
	Repo    string `json:"repo"`
	Machine string `json:"machine"`
	Online  bool   `json:"online"`
	// TrainStatus has the checks, each of which tests a stack of changes.
	state.TrainStatus
	Queue []Car `json:"queue"`
	// Ended has the latest first.
	Ended []Car `json:"ended"`
}

// A Car is a change, with the reviews of its attempts, oldest first.
type Car struct {
	queue.Row
	Reviews []state.Inspected `json:"reviews"`
}

// Railways lists the trains that run anywhere, or that have been boarded.
func (s *Session) Railways() (all []*Railway, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	byRepo, online := map[string]*Railway{}, tasks.Online()
	railway := func(repo string) *Railway {
		if byRepo[repo] == nil {
			host := queue.Host(l, repo)
			byRepo[repo] = &Railway{Repo: repo, Machine: host.Machine, Online: online[host.Device]}
			all = append(all, byRepo[repo])
			if online[host.Device] {
				byRepo[repo].TrainStatus, _ = queue.Status(l, host)
			}
		}
		return byRepo[repo]
	}
	for repo := range state.TrainHosts(l.Entries(state.HostPrefix)) {
		railway(repo)
	}
	for _, row := range queue.List(l, "", false) {
		r, car := railway(row.Repo), Car{row, queue.Branch(l, row.Repo, row.Branch).Change(row.ID).Inspections()}
		if row.Open() {
			r.Queue = append(r.Queue, car)
		} else {
			r.Ended = append(r.Ended, car)
		}
	}
	for _, r := range all {
		slices.Reverse(r.Ended)
	}
	slices.SortFunc(all, func(a, b *Railway) int { return cmp.Compare(a.Repo, b.Repo) })
	return orEmpty(all), nil
}
