package protocol

import (
	"cmp"
	"fmt"
	"strings"
)

// Type says what a message asks of its reader.
type Type string

// The types of a message.
const (
	Task     Type = "task"
	Reply    Type = "reply"
	Question Type = "question"
	Handoff  Type = "handoff"
	Note     Type = "note"
)

// Types lists every Type.
func Types() []Type { return []Type{Task, Reply, Question, Handoff, Note} }

// Check explains why t is not a type, if it is not.
func (t Type) Check() error { return oneOf("type", t, Types()) }

// WantsReply reports whether a message of this type is open until answered.
func (t Type) WantsReply() bool { return t == Task || t == Question }

// Priority says how soon a message should be read.
type Priority string

// The priorities of a message.
const (
	Low    Priority = "low"
	Normal Priority = "normal"
	Urgent Priority = "urgent"
)

// Priorities lists every Priority.
func Priorities() []Priority { return []Priority{Low, Normal, Urgent} }

// Check explains why p is not a priority, if it is not.
func (p Priority) Check() error { return oneOf("priority", p, Priorities()) }

// A Message is one recipient's copy of a piece of mail.
type Message struct {
	ID       string    `json:"id"`
	From     string    `json:"from"`
	To       string    `json:"to"`
	Type     Type      `json:"type"`
	Subject  string    `json:"subject"`
	ReplyTo  string    `json:"reply_to"`
	Created  Timestamp `json:"created"`
	Priority Priority  `json:"priority"`
	// Via is the agent that passed on From's task or question in a handoff.
	Via         string       `json:"via,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Body        string       `json:"body"`
	// Signature, if set, is what Signed returned.
	Signature string `json:"-"`
}

// Name returns the name of the message's file.
func (m Message) Name() MessageName {
	return MessageName(m.Created.Stamp() + "--" + m.From + "--" + m.ID + ".md")
}

// WithDefaults fills in the type and the priority where they are missing.
func (m Message) WithDefaults() Message {
	if m.ReplyTo != "" {
		m.Type = cmp.Or(m.Type, Reply)
	}
	m.Type, m.Priority = cmp.Or(m.Type, Note), cmp.Or(m.Priority, Normal)
	return m
}

// TrimBody drops the white space at the end of a body, which the format does
// not keep.
func TrimBody(body string) string { return strings.TrimRight(body, " \t\r\n") }

// Check explains why the message cannot be written, if it cannot.
func (m Message) Check() error {
	switch {
	case !ValidID(m.ID):
		return fmt.Errorf("bad message id %.60q", m.ID)
	case m.Created.Time().IsZero():
		return fmt.Errorf("bad time %.60q", m.Created)
	}
	return cmp.Or(CheckName(m.From), CheckName(m.To), m.CheckContent())
}

// CheckContent is Check for only the parts that a sender chooses.
func (m Message) CheckContent() error {
	return cmp.Or(
		m.Type.Check(), m.Priority.Check(),
		CheckText("subject", m.Subject, MaxLine),
		CheckText("id replied to", m.ReplyTo, MaxLine),
		CheckText("name of the forwarder", m.Via, MaxLine),
		CheckText("body", m.Body, MaxBody),
		checkAttachments(m.Attachments),
	)
}
