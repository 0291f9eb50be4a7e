package conversation

import (
	"cmp"
	"fmt"
	"os"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// Join joins a fleet and ties the name to c. Short of force, it refuses a name
// that another live conversation on this machine has.
func (c Conversation) Join(fleet *fleetfs.Fleet, request fleetfs.JoinRequest) (agent *fleetfs.Agent, err error) {
	if Supervised() || !protocol.ValidName(request.Name) || c.ID == "" && TieOf(fleet, request.Name).Name == "" {
		return fleet.Join(request)
	}
	request.Tool = cmp.Or(request.Tool, string(c.Tool))
	err = ties(fleet).Update(func(all *[]Tie) error {
		holder := find(*all, request.Name)
		again := holder.Is(c) && !holder.Ended
		if !again && !request.Force && holder.live(fleet) {
			return fmt.Errorf("%s is in use by another conversation on this machine (%s): pick another name, or take it over with --force",
				holder.Name, holder.Tool)
		}
		if agent, err = fleet.Join(request); err != nil {
			return err
		}
		tie := Tie{Conversation: c, Name: request.Name, Machine: request.Machine}
		if again {
			tie.Conversation = holder.Conversation // hooks know it better than a command does
		}
		*all = without(*all, request.Name)
		if c.ID != "" {
			*all = append(*all, tie)
		}
		return startAfresh(agent, again)
	})
	if err == nil && c.ID != "" {
		remember(fleet.Dir())
	}
	return agent, err
}

// MayActAs explains why c must not act under a name, if another live
// conversation has it. A person's shell may act as anyone.
func (c Conversation) MayActAs(fleet *fleetfs.Fleet, name string) error {
	if c.ID == "" || Supervised() {
		return nil
	}
	holder := TieOf(fleet, name)
	cleared := c.Process.PID != 0 && c.Process == holder.Process // with no hook to tell us its new id
	if holder.Is(c) || cleared || !holder.live(fleet) {
		return nil
	}
	return fmt.Errorf("%s is in use by another conversation on this machine (%s): join under a name of your own, or take it over with `fleet join --as %[1]s --force`",
		name, holder.Tool)
}

// TakePreset gives a new conversation the name in $FLEET_AS, wherever that has
// joined from this machine and no live conversation has it.
func (c Conversation) TakePreset() []Member {
	name := os.Getenv("FLEET_AS")
	if name == "" || c.ID == "" || Supervised() {
		return nil
	}
	dirs := fleetDirs()
	if dir, err := home.Abs(os.Getenv("FLEET_DIR")); err == nil && os.Getenv("FLEET_DIR") != "" {
		dirs = []string{dir}
	}
	for _, dir := range dirs {
		if fleet, err := fleetfs.Open(dir); err == nil {
			if card, _ := fleet.Card(name); card.Machine == home.Machine() {
				_, _ = c.Join(fleet, fleetfs.JoinRequest{Name: name, Machine: card.Machine})
			}
			_ = fleet.Close()
		}
	}
	return c.Members()
}

// startAfresh keeps the count of wake-ups for a conversation that joins again,
// or it could lift its own cap.
func startAfresh(agent *fleetfs.Agent, again bool) error {
	return StateOf(agent).Update(func(state *State) error {
		state.Working, state.Interrupted = false, nil
		if again {
			return nil
		}
		*state = State{}
		return ShowWake(agent, "")
	})
}
