package protocol

import (
	"cmp"
	"errors"
	"strings"
)

// ParseMessage reads a message file. The id and the sender in the file's name
// win over its front matter, so that a listing of names never disagrees with
// the messages.
func ParseMessage(name MessageName, data []byte) (Message, error) {
	header, body, err := cutFrontMatter(Text(data))
	if err != nil {
		return Message{}, err
	}
	var m Message
	for key, value := range scanFields(header) {
		switch key {
		case "from":
			m.From = value
		case "to":
			m.To = value
		case "type":
			m.Type = Type(strings.ToLower(value))
		case "subject":
			m.Subject = value
		case "reply_to":
			m.ReplyTo = value
		case "created":
			m.Created = Timestamp(value)
		case "priority":
			m.Priority = Priority(strings.ToLower(value))
		case "via":
			m.Via = value
		case "signature":
			m.Signature = value
		case "attachments":
			m.Attachments = parseAttachments(value)
		}
	}
	m.ID, m.From = name.ID(), cmp.Or(name.From(), m.From)
	if !ValidName(m.From) {
		return Message{}, errors.New("neither its name nor its `from:` line names a sender")
	}
	if m.Created == "" {
		m.Created = name.Created()
	}
	m.Body = TrimBody(strings.TrimSuffix(TrimBody(body), attachmentNote(m.Attachments)))
	return m.WithDefaults(), nil
}

// Encode validates the message and returns its file.
func (m Message) Encode() ([]byte, error) {
	m = m.WithDefaults()
	if err := m.Check(); err != nil {
		return nil, err
	}
	fields := Fields{
		{"id", m.ID}, {"from", m.From}, {"to", m.To}, {"type", string(m.Type)},
		{"subject", m.Subject}, {"reply_to", m.ReplyTo}, {"created", string(m.Created)},
	}
	if m.Priority != Normal {
		fields = append(fields, Field{"priority", string(m.Priority)})
	}
	fields = fields.withOptional("via", m.Via).withOptional("attachments", formatAttachments(m.Attachments)).withOptional("signature", m.Signature)
	out := append(make([]byte, 0, len(m.Body)+512), "---\n"...)
	out = append(fields.appendTo(out), "---\n"...)
	return append(append(append(out, TrimBody(m.Body)...), attachmentNote(m.Attachments)...), '\n'), nil
}

func cutFrontMatter(text string) (header, body string, err error) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", "", errors.New("it does not start with a `---` line")
	}
	end := 0
	for line := range strings.Lines(rest) {
		if strings.TrimSpace(line) == "---" {
			return rest[:end], rest[end+len(line):], nil
		}
		end += len(line)
	}
	return "", "", errors.New("its front matter has no closing `---` line")
}
