package ops

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// Threads is one page of a fleet's mail, newest first.
type Threads struct {
	Threads []*ThreadSummary `json:"threads"`
	// Before, if set, asks for the next page.
	Before protocol.MessageName `json:"before,omitempty"`
}

// A ThreadSummary stands for the messages of one thread that are on a page.
type ThreadSummary struct {
	// Subject is that of the first, and Latest is the last.
	Subject  string       `json:"subject"`
	Latest   fleetfs.Mail `json:"latest"`
	Messages int          `json:"messages"`
	// Open means that a recipient has yet to handle one.
	Open bool `json:"open"`
}

// Threads gathers so many messages into threads: the last ones, or those before a page.
func (s *Session) Threads(before protocol.MessageName, messages int) (page Threads, err error) {
	fleet, _, err := s.reader()
	if err != nil {
		return page, err
	}
	history := fleet.History()
	defer history.Close()
	mail, more := history.Before(before, messages)
	slices.Reverse(mail)
	parents, byRoot := map[string]string{}, map[string]*ThreadSummary{}
	for _, each := range mail {
		parents[each.ID] = each.ReplyTo
	}
	for _, each := range mail {
		root := each.ID
		for range mail { // replies may form a circle
			root = cmp.Or(parents[root], root)
		}
		if byRoot[root] == nil {
			byRoot[root] = &ThreadSummary{Latest: each}
			page.Threads = append(page.Threads, byRoot[root])
		}
		thread := byRoot[root]
		thread.Subject, thread.Messages, thread.Open = each.Subject, thread.Messages+1, thread.Open || !each.Handled
	}
	page.Threads = orEmpty(page.Threads)
	if more && len(mail) > 0 {
		page.Before = mail[len(mail)-1].File
	}
	return page, nil
}

// A TrackedLetter is a message, with how far it has got with each recipient.
type TrackedLetter struct {
	Letter
	Recipients []Recipient `json:"recipients"`
}

// TrackedThread is Thread, with receipts.
func (s *Session) TrackedThread(in Ref) (letters []TrackedLetter, err error) {
	fleet, reader, err := s.reader()
	if err != nil {
		return nil, err
	}
	history, reach := fleet.History(), reachOf(fleet)
	defer history.Close()
	thread, err := history.Thread(reader, in.ID)
	for _, letter := range s.letters(fleet, thread) {
		tracked := TrackedLetter{Letter: letter}
		for _, each := range history.Track(letter.Mail) {
			tracked.Recipients = append(tracked.Recipients, Recipient{each.To, reach.progress(each)})
		}
		letters = append(letters, tracked)
	}
	return letters, err
}

// Thread returns the conversation that a message belongs to.
func (s *Session) Thread(in Ref) ([]Letter, error) {
	fleet, reader, err := s.reader()
	if err != nil {
		return nil, err
	}
	history := fleet.History()
	defer history.Close()
	thread, err := history.Thread(reader, in.ID)
	return s.letters(fleet, thread), err
}
