package roster

import (
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/suggest"
)

// shortestID keeps a slip of the hand from matching a device.
const shortestID = 7

// AnswersTo reports whether a person means this machine by a name.
func (m Machine) AnswersTo(name string) bool {
	return strings.EqualFold(m.Name, name) || len(name) >= shortestID && strings.HasPrefix(m.Device, strings.ToUpper(name))
}

func (r *Roster) find(name string) (Machine, error) {
	var found []Machine
	var names, ids []string
	for _, machine := range r.Machines {
		names = append(names, machine.Name)
		if machine.AnswersTo(strings.TrimSpace(name)) {
			found, ids = append(found, machine), append(ids, Short(machine.Device))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Machine{}, fmt.Errorf("%d machines are called %.60q: name one by its device, %s", len(found), name, strings.Join(ids, " or "))
	case r.Self.AnswersTo(name):
		return Machine{}, fmt.Errorf("%s is this machine: remove it from another one, or stop it with `fleet down`", r.Self.Name)
	case len(names) == 0:
		return Machine{}, fmt.Errorf("no machine %.60q: this one is not paired with any", name)
	}
	return Machine{}, fmt.Errorf("no machine %.60q: %s", name, suggest.Among(name, names))
}
