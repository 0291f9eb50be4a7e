package fleetfs

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/protocol"
)

const (
	outboxPrefix = "outbox-"
	maxOutbox    = 1 << 30
)

// An outbox is a set of writes that happen all together or not at all. It is
// put on the desk first, and that one write is the commit: if the process dies
// later, the agent's next command finishes the work.
type outbox struct {
	Parcels []parcel               `json:"parcels"`
	Handle  []protocol.MessageName `json:"handle,omitempty"`
	Receipt *keyReceipt            `json:"receipt,omitempty"`
}

// A parcel is a message and the inboxes that get a copy of it.
type parcel struct {
	Message protocol.Message `json:"message"`
	To      []string         `json:"to"`
	// Signatures are made before the parcel is saved, so that no command signs
	// one that it merely finds on the desk.
	Signatures map[string]string `json:"signatures,omitempty"`
}

func (p *parcel) sign(recipients []string, sign func(protocol.Message) string) {
	p.Signatures = map[string]string{}
	for _, to := range recipients {
		p.Signatures[to] = sign(p.copyFor(to))
	}
}

func (p *parcel) copyFor(to string) protocol.Message {
	message := p.Message
	message.To, message.Signature = to, p.Signatures[to]
	return message
}

func outboxPath(w writer, id string) string { return w.desk + "/" + outboxPrefix + id }

func isUnfinished(fileName string) bool {
	return strings.HasPrefix(fileName, outboxPrefix) || strings.HasPrefix(fileName, durable.TempPrefix)
}

func (a *Agent) dispatch(w writer, box outbox) error {
	if len(box.Parcels) == 1 && len(box.Parcels[0].To) == 1 && box.Handle == nil && box.Receipt == nil {
		return a.carryOut(w, box) // one rename is atomic already
	}
	for _, parcel := range box.Parcels {
		for _, to := range parcel.To {
			if err := w.makeDir(inboxPath(to)); err != nil {
				return fmt.Errorf("nothing was sent, as the inbox of %s cannot be used: %w", to, err)
			}
		}
	}
	data, err := json.Marshal(box)
	if err != nil {
		return err
	}
	name := outboxPath(w, box.Parcels[0].Message.ID)
	if err := w.put(name, data); err != nil {
		return err
	}
	if err := a.carryOut(w, box); err != nil {
		return fmt.Errorf("the message is saved, and the next command run as %s will finish sending it, so do not send it again: %w",
			a.name, err)
	}
	return durable.Remove(w.root, name)
}

func (a *Agent) carryOut(w writer, box outbox) error {
	var copies []newFile
	for _, parcel := range box.Parcels {
		for _, to := range parcel.To {
			message := parcel.copyFor(to)
			copies = append(copies, newFile{inboxPath(to) + "/" + string(message.Name()), message.Encode})
		}
	}
	if err := w.putAll(copies); err != nil {
		return err
	}
	if err := a.moveToDone(w, box.Handle); err != nil {
		return err
	}
	return box.Receipt.save(w)
}

// replayOutbox reports what it cannot finish, and leaves it for the next time.
func (a *Agent) replayOutbox(w writer, onDesk []string) {
	for _, name := range onDesk {
		if !strings.HasPrefix(name, outboxPrefix) {
			continue
		}
		if err := a.replay(w, w.desk+"/"+name); err != nil {
			w.report(Problem{
				Path: w.desk + "/" + name, Cause: "this send is unfinished: " + err.Error(),
				Fix: "every command run as " + a.name + " tries it again",
			})
		}
	}
}

func (a *Agent) replay(w writer, name string) error {
	data, err := w.ReadFile(name, maxOutbox)
	if err != nil {
		return err
	}
	var box outbox
	if err := json.Unmarshal(data, &box); err != nil {
		return err
	}
	history := w.History()
	defer history.Close()
	for i, parcel := range box.Parcels {
		box.Parcels[i].To = history.lacking(parcel.To, parcel.Message.Name())
	}
	if err := a.carryOut(w, box); err != nil {
		return err
	}
	return durable.Remove(w.root, name)
}
