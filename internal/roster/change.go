package roster

import (
	"crypto/ed25519"
	"fmt"
)

// Admit pins a machine on this one's own authority.
func (r *Roster) Admit(machine Machine) error {
	known := r.Device(machine.Device)
	switch {
	case machine.Device == r.Self.Device:
		return fmt.Errorf("%s is this machine: use the other one's", Short(machine.Device))
	case known != nil && known.Kind == Owner && machine.Kind != Owner:
		return fmt.Errorf("%s is one of your own machines, and gets every fleet already", known.Name)
	case known != nil && known.Kind == Guest && machine.Kind == Stock:
		return fmt.Errorf("%s is a guest: share another fleet with `fleet invite --guest`", known.Name)
	case machine.Kind != Stock && len(machine.Key) != ed25519.PublicKeySize:
		return fmt.Errorf("%s sent no signing key", machine.Name)
	}
	if holder, taken := r.Signer(machine.Key); taken && holder.Device != machine.Device {
		return fmt.Errorf("%s sent the signing key of %s: each machine needs a home of its own", machine.Name, holder.Name)
	}
	machine.Admission, machine.Via, machine.Serial = r.removedUpTo(machine.Device)+1, nil, 0
	if known == nil {
		r.Machines = append(r.Machines, machine)
		return nil
	}
	if machine.Kind != Owner {
		machine.Shares = union(known.Shares, machine.Shares)
	}
	machine.Admission = known.Admission
	*known = machine
	return nil
}

// Remove revokes the machine that has a name, or whose device id starts so.
func (r *Roster) Remove(name string) (Machine, error) {
	machine, err := r.find(name)
	if err != nil {
		return Machine{}, err
	}
	removal := Removal{Name: machine.Name, Device: machine.Device, Admission: machine.Admission, Keeps: []string{r.Self.Device}}
	for _, kept := range r.Machines {
		removal.Keeps = append(removal.Keeps, kept.Device)
	}
	r.Removals = append(r.Removals, removal)
	r.prune()
	return machine, nil
}
