package lead

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Surroundings are what a digest says that is not on the board.
type Surroundings struct {
	Hosts []tasks.Host
	// Claims are those that are held in any fleet, on the lead's repositories.
	Claims []state.Claim
	// Strangers are other fleets' open tasks there, as FLEET/NAME.
	Strangers []string
	// Commits landed outside the train, newest first.
	Commits []string
}

// Survey gathers the surroundings of a board, from the ledgers of every fleet.
func (b *Board) Survey(own *ledger.Ledger, all []*ledger.Ledger) (around Surroundings) {
	around.Hosts, _ = tasks.Hosts(own) // the digest then shows no slots
	repos := b.repos()
	for _, l := range all {
		stranger := l.Fleet.Topic() != own.Fleet.Topic()
		for _, claim := range claims.Open(l.Fleet) {
			ours := !stranger && slices.ContainsFunc(b.Work, func(w *Work) bool { return w.Ours() && w.Name == claim.Holder })
			if claim.State == state.ClaimHeld && !ours && (!stranger || slices.Contains(repos, claim.Repo)) {
				if stranger {
					claim.Holder = l.Fleet.Topic() + "/" + claim.Holder
				}
				around.Claims = append(around.Claims, claim)
			}
		}
		if !stranger {
			continue
		}
		for _, task := range state.Tasks(l.Entries(state.TaskPrefix)) {
			if task.Open() && task.Spawn.Role == "" && slices.Contains(repos, task.Spawn.Repo) {
				around.Strangers = append(around.Strangers, l.Fleet.Topic()+"/"+task.Name)
			}
		}
	}
	slices.Sort(around.Strangers)
	for _, repo := range repos {
		around.Commits = append(around.Commits, outsideCommits(own, repo)...)
	}
	return around
}

// repos returns the lead's repository, and those in which it has work.
func (b *Board) repos() (repos []string) {
	for _, work := range b.Work {
		if work.Ours() && work.Open() {
			repos = append(repos, work.Spawn.Repo)
		}
	}
	repos = slices.DeleteFunc(append(repos, b.Office.Repo), func(name string) bool { return name == "" })
	slices.Sort(repos)
	return slices.Compact(repos)
}

func outsideCommits(l *ledger.Ledger, repo string) (commits []string) {
	entries := l.Entries(state.MovePrefix(repo))
	slices.SortFunc(entries, func(a, b state.Entry) int { return cmp.Compare(b.Created, a.Created) })
	for _, entry := range entries[:min(len(entries), mostLines)] {
		move, _ := state.Decode[state.BaseMove](entry)
		commits = append(commits, move.Commits...)
	}
	return commits
}
