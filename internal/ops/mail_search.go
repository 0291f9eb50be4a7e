package ops

import (
	"cmp"
	"errors"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// SearchInput is text to look for, in any letter case.
type SearchInput struct {
	Text  string `json:"text"`
	Limit int    `json:"limit,omitempty"`
}

// A Hit is a message or a context file that holds the text.
type Hit struct {
	ID      string             `json:"id,omitempty"`
	Type    protocol.Type      `json:"type,omitempty"`
	From    string             `json:"from"`
	To      string             `json:"to,omitempty"`
	Subject string             `json:"subject,omitempty"`
	Created protocol.Timestamp `json:"created,omitempty"`
	Path    string             `json:"path,omitempty"`
	// Excerpt is the text around the first match in the body or the file.
	Excerpt string `json:"excerpt"`
}

// Search looks through all mail, packed too, and the context files.
func (s *Session) Search(in SearchInput) ([]Hit, error) {
	if strings.TrimSpace(in.Text) == "" {
		return nil, errors.New("give the text to search for")
	}
	if in.Limit < 0 {
		return nil, errNegativeLimit
	}
	fleet, _, err := s.reader()
	if err != nil {
		return nil, err
	}
	needle := strings.ToLower(in.Text)
	history := fleet.History()
	defer history.Close()
	shown, more := history.Grep(in.Text, cmp.Or(in.Limit, DefaultLimit))
	if more {
		s.notify("these are the last %d matching messages; --limit shows more", len(shown))
	}
	hits := []Hit{}
	for _, mail := range shown {
		hits = append(hits, Hit{
			ID: mail.ID, Type: mail.Type, From: mail.From, To: mail.To, Subject: mail.Subject,
			Created: mail.Created, Excerpt: matchIn(mail.Body, needle),
		})
	}
	files, err := fleet.ContextFiles()
	for _, file := range files {
		data, err := fleet.ReadFile(file.Path, protocol.MaxAttachment)
		if err != nil {
			s.notify("%s was not searched: %v", file.Path, err)
		} else if text := protocol.Text(data); !isBinary(text) {
			if line := matchIn(text, needle); line != "" {
				hits = append(hits, Hit{From: file.Author, Path: file.Path, Excerpt: line})
			}
		}
	}
	return hits, err
}

// matchIn returns the part of a line around the first match, or "".
func matchIn(text, needle string) string {
	const before, width = 40, 160
	lower := strings.ToLower(text)
	at := strings.Index(lower, needle)
	if at < 0 {
		return ""
	}
	// Lower case can change a letter's length in bytes, so count lines and letters.
	lineStart := strings.LastIndexByte(lower[:at], '\n') + 1
	for range strings.Count(lower[:at], "\n") {
		_, text, _ = strings.Cut(text, "\n")
	}
	line, _, _ := strings.Cut(text, "\n")
	letters := []rune(line)
	start := max(0, len([]rune(lower[lineStart:at]))-before)
	return cmp.Or(strings.TrimSpace(string(letters[start:min(len(letters), start+width)])), needle)
}
