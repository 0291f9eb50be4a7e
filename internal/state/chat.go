package state

import (
	"cmp"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// ChatPrefix starts the subject of a chat message, which ends in its id.
const ChatPrefix = "chat/"

// A Voice says who speaks in the chat.
type Voice string

// The voices.
const (
	PersonVoice Voice = "person"
	LeadVoice   Voice = "lead"
	InputVoice  Voice = "input"  // an agent or an integration: never the person's answer
	NoticeVoice Voice = "notice" // a node, to the person; it wakes no one
)

// A Remark is a message of the chat.
type Remark struct {
	// Seq is one more than that of any message that its author had seen.
	Seq   int    `json:"seq"`
	Voice Voice  `json:"voice"`
	Text  string `json:"text"`
	// Parts counts the sequels that hold the rest of a long text.
	Parts       int                   `json:"parts,omitempty"`
	Now         bool                  `json:"now,omitempty"`
	Order       string                `json:"order,omitempty"` // the order that it is about
	Attachments []protocol.Attachment `json:"attachments,omitempty"`
	// Topic says what kind of thing Ref names, such as "approval" or "memory".
	Topic string `json:"topic,omitempty"`
	Ref   string `json:"ref,omitempty"`
}

// RecordKind names the record.
func (Remark) RecordKind() string { return "remark" }

// A Sequel is a further part of a remark's text, counted from 1.
type Sequel struct {
	Part int    `json:"part"`
	Text string `json:"text"`
}

// RecordKind names the record.
func (Sequel) RecordKind() string { return "sequel" }

// A Message is a remark, with the whole of its text.
type Message struct {
	ID      string             `json:"id"`
	By      string             `json:"by"`
	Created protocol.Timestamp `json:"created"`
	Remark
	// Partial means that some of the text is still on its way.
	Partial bool `json:"partial,omitempty"`
}

// MessageOf folds the entries of one subject, or returns nil if none is a remark.
func MessageOf(entries []Entry) *Message {
	for entry, remark := range Each[Remark](entries) {
		parts := map[int]string{}
		for _, sequel := range Each[Sequel](entries) {
			parts[sequel.Part] = sequel.Text
		}
		text, next := []string{remark.Text}, 1
		for ; next <= remark.Parts && parts[next] != ""; next++ {
			text = append(text, parts[next])
		}
		remark.Text = strings.Join(text, "")
		return &Message{ID: entry.ID, By: entry.By, Created: entry.Created, Remark: remark, Partial: next <= remark.Parts}
	}
	return nil
}

// CompareMessages puts the chat in order, oldest first.
func CompareMessages(a, b *Message) int {
	return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
}
