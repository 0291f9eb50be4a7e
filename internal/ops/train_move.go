package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// TrainMove has another machine run a repository's train, or this one if none is named.
func (s *Session) TrainMove(repo, machine, key string) (state.TrainHost, error) {
	author, l, err := s.asDirector()
	if err == nil {
		repo, err = trainRepo(l, repo)
	}
	if err != nil {
		return state.TrainHost{}, err
	}
	return moveTrain(l, author, repo, cmp.Or(machine, home.Machine()), key)
}

// moveTrain picks, if no machine is named, this one, else one that is in reach.
func moveTrain(l *ledger.Ledger, author tasks.Author, repo, machine, key string) (state.TrainHost, error) {
	hosts, err := tasks.Hosts(l)
	self, selfErr := l.Self()
	if err = cmp.Or(err, selfErr); err != nil {
		return state.TrainHost{}, err
	}
	if _, registered := repoHere(repo); registered && (machine == "" || strings.EqualFold(machine, home.Machine())) {
		return queue.Move(l, author.Name, repo, self.Device, home.Machine(), key)
	}
	var names []string
	for _, online := range []bool{true, false} {
		for _, host := range hosts {
			if host.Online != online || !slices.Contains(host.Repos, repo) {
				continue
			}
			if machine == "" || host.AnswersTo(machine) {
				return queue.Move(l, author.Name, repo, host.Device, host.Name, key)
			}
			names = append(names, host.Name)
		}
	}
	return state.TrainHost{}, fmt.Errorf("no machine %.60q has the repository %s (see `fleet repo add`): %s",
		machine, repo, suggest.Among(machine, names))
}
