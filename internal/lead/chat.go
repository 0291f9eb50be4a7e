// Package lead is what a fleet's lead knows and does: the chat, its orders and
// lists, what it asks of the person, and when it is woken and with what.
//
// It reads and writes the ledger, and starts no process. [Board.Events],
// [Board.Decide] and [Board.Digest] are pure. The node's service is in
// lead/steward.
package lead

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// MaxMessage is the longest chat message, in characters.
const MaxMessage = 100000

// partSize keeps a part within one record, even if all of it needs escaping.
const partSize = 32 << 10

// Chat returns the last n messages, oldest first, or all of them if n is 0 or less.
func Chat(l *ledger.Ledger, n int) []*state.Message {
	if n <= 0 {
		return chatIn(l.History(state.ChatPrefix))
	}
	messages := chatIn(l.Entries(state.ChatPrefix))
	if len(messages) >= KeptMessages && n > KeptMessages { // the latest are never archived
		messages = chatBackTo(l, n)
	}
	return messages[max(0, len(messages)-n):]
}

// chatBackTo reads the archive until it has the last n messages. The clocks only
// suggest where those are: it is their numbers that show that none is missing.
func chatBackTo(l *ledger.Ledger, n int) (messages []*state.Message) {
	var entries []state.Entry
	due := n
	for part, older := range l.Backwards(state.ChatPrefix) {
		if entries = append(entries, part...); len(entries) < due && older != "" {
			continue
		}
		messages, due = chatIn(entries), len(entries)*5/4
		if last := messages[max(0, len(messages)-n):]; len(last) == n && unbroken(last) && last[0].Created.Stamp() > older {
			break
		}
	}
	return messages
}

func unbroken(messages []*state.Message) bool {
	for i, message := range messages {
		if message.Partial || i > 0 && message.Seq > messages[i-1].Seq+1 {
			return false
		}
	}
	return true
}

func chatIn(entries []state.Entry) []*state.Message {
	messages := state.EachSubject(entries, state.MessageOf)
	slices.SortFunc(messages, state.CompareMessages)
	return messages
}

// CheckMessage explains why a text with so many attachments cannot be a message,
// if it cannot.
func CheckMessage(text string, attachments int) error {
	text = strings.TrimSpace(text)
	if length := utf8.RuneCountInString(text); length > MaxMessage {
		return fmt.Errorf("the message has %d characters, and the limit is %d: attach it as a file", length, MaxMessage)
	} else if length == 0 && attachments == 0 {
		return errors.New("the message is empty")
	}
	return protocol.CheckText("message", text, utf8.UTFMax*MaxMessage)
}

// Say adds to the chat. A key that its author has used before returns the first message.
func Say(l *ledger.Ledger, by, key string, remark state.Remark) (*state.Message, error) {
	text := strings.TrimSpace(remark.Text)
	if err := CheckMessage(text, len(remark.Attachments)); err != nil {
		return nil, err
	}
	id := cmp.Or(ledger.KeyID(by, key), protocol.NewID())
	subject := state.ChatPrefix + id
	if first := state.MessageOf(l.About(subject)); first != nil {
		if first.Text != text && (remark.Voice == state.PersonVoice || remark.Voice == state.InputVoice) {
			return nil, fmt.Errorf("the key %.60q already sent a different message: a new one needs a new key", key)
		}
		return first, nil
	}
	// The remark comes last, so that a crash leaves no half of a message.
	parts := split(text)
	for i, part := range parts[1:] {
		draft := ledger.Draft{
			Subject: subject, By: by, Payload: state.Sequel{Part: i + 1, Text: part},
			ID: protocol.DerivedID(id, strconv.Itoa(i), part),
		}
		if _, err := l.Write(draft); err != nil {
			return nil, err
		}
	}
	remark.Text, remark.Parts, remark.Seq = parts[0], len(parts)-1, lastSeq(l)+1
	if _, err := l.Write(ledger.Draft{Subject: subject, By: by, Payload: remark, ID: id}); err != nil {
		return nil, err
	}
	return state.MessageOf(l.About(subject)), nil
}

func lastSeq(l *ledger.Ledger) (seq int) {
	for _, remark := range state.Each[state.Remark](l.Entries(state.ChatPrefix)) {
		seq = max(seq, remark.Seq)
	}
	return seq
}

func split(text string) (parts []string) {
	for len(text) > partSize {
		end := partSize
		for !utf8.RuneStart(text[end]) {
			end--
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	return append(parts, text)
}

// Notice tells the person something in the chat, once for each key, and wakes no
// one. topic says what kind of thing ref names.
func Notice(l *ledger.Ledger, key, topic, text, ref string) error {
	_, err := Say(l, state.ByNode, key, state.Remark{Voice: state.NoticeVoice, Text: text, Topic: topic, Ref: ref})
	return err
}
