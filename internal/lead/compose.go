package lead

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Lines returns one line for each event. Only the person's own words keep their
// line breaks, each after a mark that no one else's text can start with.
func (b *Board) Lines(set prompts.Set, fleet *fleetfs.Fleet, events []state.Event) string {
	var all []string
	add := func(prompt string, filled values) { all = append(all, "- "+set.Render(prompt, filled)) }
	addFile := func(prompt, path string) { add(prompt, values{"path": Quote(path, longQuote)}) }
	for _, event := range events {
		message := b.Message(event.Message)
		if message == nil {
			add(event.Prompt, event.Values)
			if file := event.Values[fileValue]; file != "" {
				addFile("lead.event.mail.file", filepath.Join(fleet.InboxDir(state.Lead), file))
			}
			continue
		}
		text := Quote(message.Text, len(message.Text))
		if message.Voice == state.PersonVoice {
			text = strings.ReplaceAll(message.Text, "\n", "\n  | ")
		}
		add(event.Prompt, values{"from": message.By, "order": message.Order, "text": text})
		for _, attachment := range message.Attachments {
			if Arrived(fleet, attachment) {
				addFile("lead.event.attachment", fleet.Path(attachment.Path))
			} else {
				addFile("lead.event.attachment.missing", fleet.Path(attachment.Path))
			}
		}
	}
	return cmp.Or(strings.Join(all, "\n"), "-")
}

// Arrived reports whether an attachment is here, as it was sent.
func Arrived(fleet *fleetfs.Fleet, attachment protocol.Attachment) bool {
	data, err := fleet.ReadFile(attachment.Path, protocol.MaxAttachment)
	return err == nil && protocol.Hash(data) == attachment.SHA256
}

// Recent returns the end of the chat, for a blank conversation. It leaves out the
// messages that are still to come as events.
func (b *Board) Recent() string {
	const mostMessages, longest = 20, 12 << 10
	var recent []string
	dealt, size := b.dealt(), 0
	for _, message := range slices.Backward(b.Chat) {
		if event, isEvent := eventOf(message); isEvent && !b.heard[event.ID] && !dealt[event.ID] {
			continue
		}
		line := "- " + string(message.Voice) + ": " + Quote(message.Text, usualQuote)
		size += len(line)
		if len(recent) == mostMessages || size > longest {
			break
		}
		recent = append(recent, line)
	}
	return cmp.Or(strings.Join(newestFirst(recent), "\n"), "-")
}
