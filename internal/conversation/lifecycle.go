package conversation

import (
	"cmp"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/protocol"
)

// Attend records that the member's conversation is open, and where it now runs.
func (m *Member) Attend(c Conversation) error {
	now := m.Tie
	now.Conversation = Conversation{Tool: cmp.Or(c.Tool, now.Tool), ID: c.ID, Process: c.Process}
	now.Ended = false
	if now == m.Tie {
		return nil
	}
	return m.retie(func(tie *Tie) (err error) {
		if tie.Ended {
			m.Card, err = m.Agent.SetStatus(protocol.Idle, "")
		}
		*tie = now
		return err
	})
}

// Loosen hands the name to whichever conversation its process holds next.
func (m *Member) Loosen() error {
	return m.retie(func(tie *Tie) error {
		tie.Loose = true
		return nil
	})
}

// End records that the conversation has closed, which frees its name. The tie
// is written first: cut short the other way round, the agent would seem to have
// signed off, and get no mail when it is resumed.
func (m *Member) End() error {
	ended := m.Tie
	ended.Ended, ended.Process = true, proc.ID{}
	err := m.retie(func(tie *Tie) error {
		*tie = ended
		return nil
	})
	if err != nil || m.Tie != ended {
		return err
	}
	return m.retie(func(*Tie) (err error) {
		m.Card, err = m.Agent.UpdateCard(func(card *protocol.Card) {
			card.Status, card.Task, card.Wake = protocol.Offline, "", ""
		})
		return cmp.Or(err, StateOf(m.Agent).Update(func(state *State) error {
			state.Working, state.Interrupted = false, nil
			return nil
		}))
	})
}

// Untie forgets that the conversation had the name.
func (m *Member) Untie() error {
	return ties(m.Agent.Fleet()).Update(func(all *[]Tie) error {
		if find(*all, m.Tie.Name) == m.Tie {
			*all = without(*all, m.Tie.Name)
		}
		return nil
	})
}

// retie changes the tie, unless someone has changed it since it was read.
func (m *Member) retie(change func(*Tie) error) error {
	return ties(m.Agent.Fleet()).Update(func(all *[]Tie) (err error) {
		for i := range *all {
			if tie := &(*all)[i]; *tie == m.Tie {
				err = change(tie)
			}
		}
		m.Tie = find(*all, m.Tie.Name)
		return err
	})
}

// Dirs returns the directories in which a change to the agent's mail, tie or
// state causes a file event.
func Dirs(agent *fleetfs.Agent) []string {
	return []string{agent.InboxDir(), ties(agent.Fleet()).Dir(), StateOf(agent).Dir()}
}
