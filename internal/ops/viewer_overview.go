package ops

import (
	"errors"

	"github.com/fleetfs/fleet/internal/train/queue"
)

// An Overview is one look at a fleet, and at what any fleet needs of the person.
type Overview struct {
	Needs  []FleetNeed `json:"needs"`
	Lead   Lead        `json:"lead"`
	Tasks  []Task      `json:"tasks"`
	Agents []Member    `json:"agents"`
	Train  []queue.Row `json:"train"`
}

// Overview takes that look.
func (s *Session) Overview() (o Overview, err error) {
	if o.Lead, err = s.LeadStatus(); err != nil {
		return o, err
	}
	var errs [4]error
	o.Needs, errs[0] = s.NeedsEverywhere()
	o.Tasks, errs[1] = s.Tasks(TasksInput{})
	o.Agents, errs[2] = s.Members()
	o.Train, errs[3] = s.Train(TrainInput{})
	return o, errors.Join(errs[:]...)
}
