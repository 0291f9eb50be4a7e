package aged

import (
	"errors"
	"fmt"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

const (
	firstTerm     = "000000001.00000000000000a1"
	tasksPerOrder = 10
	openOrders    = 3
)

func orderName(i int) string { return fmt.Sprint("ship-", areas[i%len(areas)], "-", i) }

// leadership is what a lead has left, which has since been stopped.
func (p past) leadership() []series {
	desk, orders, messages := p.hosts[0], (p.tasks+tasksPerOrder-1)/tasksPerOrder+openOrders, p.tasks/2
	begin := func(kind, i, count int, subject func(id string) string) (*story, string) {
		c := clockAt(newDice(kind<<30+i), i, count)
		id := c.id()
		return &story{clock: c, subject: subject(id)}, id
	}
	return []series{
		{desk, 1, 1, 1, func(int) *story {
			s, _ := begin(4, 0, 1, func(string) string { return state.Lead })
			office := state.Appointment{Epoch: 1, Role: state.LeadRole, Host: desk.Device, Machine: desk.Name, Repo: Repo, Profile: profiles[0]}
			s.addAs(firstTerm[10:], state.Person, office)
			office.Epoch, office.Stopped = 2, true
			s.add(state.Person, office)
			return s
		}},
		{desk, messages, 45, 40, func(i int) *story {
			s, id := begin(5, i, messages, func(id string) string { return state.ChatPrefix + id })
			if i%2 == 0 {
				s.addAs(id, state.Person, state.Remark{Seq: i + 1, Voice: state.PersonVoice, Text: s.text(150)})
			} else {
				s.addAs(id, state.Lead, state.Remark{Seq: i + 1, Voice: state.LeadVoice, Text: s.text(400)})
			}
			return s
		}},
		{desk, orders, 10 + openOrders, 10, func(i int) *story {
			s, _ := begin(6, i, orders, func(string) string { return state.OrderPrefix + orderName(i) })
			s.add(state.Lead, state.Opening{Goal: s.line(), Why: s.line(), DoneWhen: s.line()})
			s.add(state.Lead, state.Planning{Revision: 1, Parts: []state.Part{{Name: TaskName(i * tasksPerOrder), What: s.line(), Size: "m"}}})
			if i < orders-openOrders {
				s.add(state.Lead, state.Closing{Summary: s.text(200)})
			}
			return s
		}},
		{desk, orders / 2, 100, 10, func(i int) *story {
			s, _ := begin(7, i, orders/2, func(id string) string { return string(state.Decisions) + id })
			s.add(state.Lead, state.Revision{Revision: 1, Place: i + 1, State: state.Decided, Text: s.line()})
			return s
		}},
	}
}

func (p past) markHeard() error {
	l := p.hosts[0].Ledger
	err, heard := l.Refresh(), map[string][]string{}
	for _, event := range lead.Read(l).Events() {
		heard[event.Subject] = append(heard[event.Subject], event.ID)
	}
	for subject, events := range heard {
		_, writeErr := l.Write(ledger.Draft{Subject: subject, By: "node", Payload: state.Heard{Events: events}})
		err = errors.Join(err, writeErr)
	}
	return err
}

// memory changes once for each ten tasks, and soon forgets a line for each that it gains.
func (p past) memory() error {
	const lines = 100
	l, err := p.hosts[0].Memory()
	if err != nil {
		return err
	}
	const looseEras = 3
	d, changes := newDice(2), p.tasks/10
	var eras []*story
	var standing []string
	for i := range changes {
		if subject := state.MemoryEra(i + 1); i == 0 || subject != eras[len(eras)-1].subject {
			eras = append(eras, &story{subject: subject})
		}
		s, change := eras[len(eras)-1], state.MemoryChange{Order: i + 1, Add: "- " + d.line() + "\n"}
		if s.clock = clockAt(d, i, changes); len(standing) == lines {
			old := d.IntN(lines)
			change.After, change.Remove = standing[old], standing[old]
			standing[old] = s.add(state.Lead, change) + ".0"
			continue
		} else if i > 0 {
			change.After = standing[i-1]
		}
		standing = append(standing, s.add(state.Lead, change)+".0")
	}
	return series{signer{Ledger: l}, len(eras), looseEras, 1, func(i int) *story { return eras[i] }}.write()
}

// StandingName names a standing agent. There are five, on the last machine.
func StandingName(i int) string { return "triage-" + areas[i] }

// standing makes a run for each five tasks.
func (p past) standing() []series {
	const agents = 5
	host, runs := p.hosts[len(p.hosts)-1], p.tasks/5
	agentID := func(i int) string { return newDice(8<<30 + i).id() }
	return []series{
		{host, agents, agents, 1, func(i int) *story {
			s := &story{clock: clockAt(newDice(9<<30+i), 0, 1), subject: state.StandingPrefix + StandingName(i)}
			s.addAs(agentID(i), state.Person, state.Edition{
				Agent: agentID(i), Order: 1, Number: 1, Host: host.Device, Machine: host.Name, Mode: state.Active,
				Definition: fmt.Sprintf(`{"schema_version": 1, "description": %q, "instructions_md": %q, "config": {"name": %q, "x-agentsfleet": {
					"triggers": [{"type": "cron", "schedule": "0 0 29 2 *"}], "budget": {"daily_nanos": "1000000000000"}}}}`, s.line(), s.text(800), StandingName(i)),
			})
			return s
		}},
		{host, runs, 2 * agents, 20, func(i int) *story {
			c := clockAt(newDice(10<<30+i), i, runs)
			id, agent := c.id(), i%agents
			s := &story{clock: c, subject: state.RunPrefix + id}
			s.addAs(id, state.Person, state.Call{Name: StandingName(agent), Agent: agentID(agent), Host: host.Device, Cause: state.ByMessage, From: state.Person, Text: c.text(300)})
			s.add("node", state.RunStart{Revision: agentID(agent), Number: 1})
			s.add("node", state.RunEnd{Answer: c.text(300), Nanos: c.Int64N(2e8)})
			return s
		}},
	}
}
