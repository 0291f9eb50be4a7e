package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// Status is what an agent says that it is doing.
type Status string

// The statuses of a card.
const (
	Idle    Status = "idle"
	Busy    Status = "busy"
	Blocked Status = "blocked"
	Offline Status = "offline"
)

// Statuses lists every Status.
func Statuses() []Status { return []Status{Idle, Busy, Blocked, Offline} }

// Check explains why s is not a status, if it is not.
func (s Status) Check() error { return oneOf("status", s, Statuses()) }

// A Card is the file agents/NAME.yml, in which an agent describes itself.
type Card struct {
	Name    string `json:"name"`
	Role    string `json:"role"`
	Tool    string `json:"tool"`
	Machine string `json:"machine"`
	// Orchestrator is the card's claim to the role. See Orchestrator for who holds it.
	Orchestrator bool      `json:"orchestrator"`
	Status       Status    `json:"status"`
	Task         string    `json:"task"`
	Joined       Timestamp `json:"joined"`
	LastSeen     Timestamp `json:"last_seen"`
	Wake         Wake      `json:"wake,omitempty"`
	// Asked is when its tool put a permission prompt to a person. It counts only while the card is blocked.
	Asked Timestamp `json:"asked,omitempty"`
	// Extra holds the keys that this version does not know, so that a rewrite keeps them.
	Extra Fields `json:"-"`
}

// ParseCard reads the card of the named agent. The name comes from the file's
// name, so that a card cannot speak for another agent.
func ParseCard(name string, data []byte) (Card, error) {
	card, known := Card{Name: name}, 0
	for key, value := range scanFields(Text(data)) {
		known++
		switch key {
		case "name":
		case "role":
			card.Role = value
		case "tool":
			card.Tool = value
		case "machine":
			card.Machine = value
		case "orchestrator":
			card.Orchestrator = strings.EqualFold(value, "true")
		case "status":
			card.Status = Status(strings.ToLower(value))
		case "task":
			card.Task = value
		case "joined":
			card.Joined = Timestamp(value)
		case "last_seen":
			card.LastSeen = Timestamp(value)
		case "wake":
			card.Wake = Wake(value)
		case "asked":
			card.Asked = Timestamp(value)
		default:
			known--
			card.Extra = append(card.Extra, Field{key, value})
		}
	}
	if known == 0 {
		return Card{Name: name}, errors.New("it holds none of a card's `key: value` lines")
	}
	card.Status = cmp.Or(card.Status, Idle)
	return card, nil
}

// Encode validates the card and returns its file.
func (c Card) Encode() ([]byte, error) {
	err := cmp.Or(
		CheckName(c.Name),
		c.Status.Check(),
		CheckText("role", c.Role, MaxLine),
		CheckText("tool", c.Tool, MaxLine),
		CheckText("machine name", c.Machine, MaxLine),
		CheckText("task", c.Task, MaxLine),
	)
	if err != nil {
		return nil, err
	}
	fields := Fields{{"name", c.Name}, {"role", c.Role}, {"tool", c.Tool}, {"machine", c.Machine}}
	if c.Orchestrator {
		fields = append(fields, Field{"orchestrator", "true"})
	}
	fields = append(fields, Fields{
		{"status", string(c.Status)}, {"task", c.Task}, {"joined", string(c.Joined)}, {"last_seen", string(c.LastSeen)},
	}...)
	if c.Wake != "" {
		fields = append(fields, Field{"wake", string(c.Wake)})
	}
	if c.Asked != "" {
		fields = append(fields, Field{"asked", string(c.Asked)})
	}
	return append(fields, c.Extra...).appendTo(fmt.Appendf(nil, "# written only by %s; see PROTOCOL.md\n", c.Name)), nil
}
