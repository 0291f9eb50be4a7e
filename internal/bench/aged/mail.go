package aged

import (
	"errors"
	"os"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

func join(folder *fleetfs.Fleet, agents, machines []string) error {
	return inParallel(len(agents), func(i int) error {
		d := newDice(i)
		agent, err := folder.Join(fleetfs.JoinRequest{
			Name: agents[i], Role: d.line(), Tool: pick(d, profiles).Tool, Machine: machines[i%len(machines)], Orchestrator: i == 0,
		})
		if err == nil && i > 0 {
			_, err = agent.SetStatus(pick(d, []protocol.Status{protocol.Busy, protocol.Busy, protocol.Idle, protocol.Offline}), d.line())
		}
		return err
	})
}

// A postbag gathers handled mail by its recipient.
type postbag struct {
	mail     map[string][]protocol.Message
	count    int
	answered map[string]bool
}

func (p *postbag) post(c *clock, from, to string, kind protocol.Type, subject, replyTo string) string {
	message := protocol.Message{ID: c.id(), From: from, To: to, Type: kind, Subject: subject, ReplyTo: replyTo, Created: c.tick(), Body: c.text(400)}
	p.mail[to], p.count = append(p.mail[to], message), p.count+1
	if kind == protocol.Reply {
		p.answered[replyTo] = true
	}
	return message.ID
}

// converse posts a note, or a request and what follows from it, up to most messages.
func (p *postbag) converse(c *clock, asker, helper string, most int) (first string) {
	subject, end := c.line(), p.count+most
	if most == 1 || c.percent(20) {
		return p.post(c, asker, helper, protocol.Note, subject, "")
	}
	first = p.post(c, asker, helper, pick(c.dice, []protocol.Type{protocol.Task, protocol.Task, protocol.Question}), subject, "")
	for p.count+1 < end && c.percent(25) {
		p.post(c, helper, asker, protocol.Note, "Re: "+subject, first)
	}
	for last := first; p.count < end && (last == first || c.percent(20)); asker, helper = helper, asker {
		last = p.post(c, helper, asker, protocol.Reply, "Re: "+subject, last)
	}
	return first
}

func newPostbag() *postbag {
	return &postbag{mail: map[string][]protocol.Message{}, answered: map[string]bool{}}
}

func (p *postbag) file(folder *fleetfs.Fleet, owner string) error {
	return folder.Import(owner, p.mail[owner], func(id string) bool { return p.answered[id] })
}

// Mail gives agents so many handled messages, and returns the first id of each
// conversation. The first agent starts a fifth of those, and any other talks
// mostly to a few neighbours.
func Mail(folder *fleetfs.Fleet, agents []string, messages int) (threads []string, err error) {
	d, bag := newDice(1), newPostbag()
	for bag.count < messages {
		asker, reach := d.IntN(len(agents)), min(8, len(agents)-1)
		if d.percent(20) {
			asker, reach = 0, len(agents)-1
		}
		helper := (asker + 1 + d.IntN(reach)) % len(agents)
		threads = append(threads, bag.converse(clockAt(d, bag.count, messages), agents[asker], agents[helper], messages-bag.count))
	}
	return threads, inParallel(len(agents), func(i int) error { return bag.file(folder, agents[i]) })
}

// taskMail leaves the mailboxes of the one closed task in twenty that was written to.
func taskMail(folder *fleetfs.Fleet, orchestrator string, machines []string, tasks int) error {
	const every = 20
	return inParallel(tasks/every, func(i int) error {
		bag, name := newPostbag(), TaskName(i*every)
		for c := clockAt(newDice(-i-1), i*every, tasks); bag.count == 0 || c.percent(40); {
			bag.post(c, orchestrator, name, protocol.Note, c.line(), "")
		}
		if err := errors.Join(bag.file(folder, name), folder.WriteHint("agents/"+name+".yml", []byte("name: "+name+"\nmachine: "+machines[i%len(machines)]+"\n"))); err != nil {
			return err
		}
		agent, err := folder.Agent(name)
		if err != nil {
			return err
		}
		return agent.Retire()
	})
}

// openMail gives every fourth agent something to read, and every tenth a file in context/.
func openMail(folder *fleetfs.Fleet, agents []string) error {
	return inParallel(len(agents), func(i int) (err error) {
		bag, c := newPostbag(), &clock{newDice(1<<30 + i), today().Add(-time.Hour)}
		for i%4 == 0 && (bag.count == 0 || c.percent(50)) {
			bag.post(c, agents[(i+1)%len(agents)], agents[i], pick(c.dice, []protocol.Type{protocol.Task, protocol.Note}), c.line(), "")
		}
		for _, message := range bag.mail[agents[i]] {
			data, encodeErr := message.Encode()
			err = errors.Join(err, encodeErr, folder.WriteFile("inbox/"+message.To+"/"+string(message.Name()), data))
		}
		if i%10 == 0 {
			err = errors.Join(err, os.WriteFile(folder.Path(protocol.ContextPath(agents[i], "design")), []byte(c.text(4000)), 0o600))
		}
		return err
	})
}
