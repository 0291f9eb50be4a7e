// Package refresh brings a fleet's memory up to date with its chat, each night
// or when asked. The run is a task of its own, on the lead's machine.
package refresh

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

const (
	// TimeLimit ends a run.
	TimeLimit = time.Hour
	// mostRead is how much of the chat a run reads, in characters.
	mostRead = 40_000
)

// ErrNothingSaid means that the last refresh covered the whole chat.
var ErrNothingSaid = errors.New("nothing has been said in the chat since memory was last refreshed")

// TaskName returns the name of a refresh's task.
func TaskName(id string) string { return "refresh-" + memory.Short(id) }

// All returns a fleet's refreshes, oldest first.
func All(l *ledger.Ledger) []state.Refreshing { return state.Refreshes(l.About(state.RefreshSubject)) }

// Find returns the refresh that has an id, or the zero one.
func Find(l *ledger.Ledger, id string) state.Refreshing {
	all := All(l)
	if i := slices.IndexFunc(all, func(r state.Refreshing) bool { return r.ID == id }); i >= 0 {
		return all[i]
	}
	return state.Refreshing{}
}

// Begin asks the lead's machine for a refresh, unless one is under way there,
// which it returns. slot is the zero time if a person asks.
func Begin(l *ledger.Ledger, slot time.Time, key string) (begun state.Refreshing, err error) {
	by, next := state.Person, state.Refresh{Order: 1}
	if !slot.IsZero() {
		by, next.Slot = state.ByNode, protocol.At(slot)
		key = "refresh " + string(next.Slot)
	}
	id := cmp.Or(ledger.KeyID(by, key), protocol.NewID())
	err = l.Exclusively(func() error {
		office := lead.Office(l)
		next.Host, next.Profile = office.Host, office.Profile
		if office.Host == "" {
			return errors.New("memory is refreshed from the chat with a lead, and this fleet has had none: run `fleet lead start`")
		}
		var covered state.Refresh
		for _, earlier := range All(l) {
			if earlier.ID == id || earlier.End == nil && earlier.Host == office.Host {
				begun = earlier
				return nil
			}
			next.Order = earlier.Order + 1
			if earlier.End != nil && earlier.End.Failure == "" {
				covered = earlier.Refresh
			}
		}
		if next = uncovered(next, covered, lead.Chat(l, 0)); next.Said <= covered.Said {
			return ErrNothingSaid
		}
		_, err := l.Write(ledger.Draft{Subject: state.RefreshSubject, By: by, Payload: next, ID: id})
		begun = Find(l, id)
		return err
	})
	return begun, err
}

// uncovered sets the stretch of the chat that a refresh is to read.
func uncovered(next, covered state.Refresh, chat []*state.Message) state.Refresh {
	earlier := 0
	for _, message := range chat {
		if message.Voice == state.PersonVoice || message.Voice == state.LeadVoice {
			next.Said++
			if message.Seq <= covered.Through {
				earlier++
			}
		}
		next.Through = message.Seq
	}
	if earlier <= covered.Said {
		next.After = covered.Through
	}
	return next
}

// Chat returns what a refresh reads: one line for each message, so that none can
// pass for someone else's.
func Chat(l *ledger.Ledger, id string) string { return excerpt(Find(l, id).Refresh, lead.Chat(l, 0)) }

func excerpt(r state.Refresh, chat []*state.Message) string {
	var lines []string
	room := mostRead
	for _, message := range slices.Backward(chat) {
		// It must see what the person has undone, or it would bring that back.
		relevant := message.Voice != state.NoticeVoice || message.Topic == memory.ChatTopic
		if text := []rune(message.Text); relevant && room > 0 && r.After < message.Seq && message.Seq <= r.Through {
			text = text[max(0, len(text)-room):]
			lines, room = append(lines, string(message.Voice)+": "+strconv.Quote(string(text))), room-len(text)
		}
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Changes returns what a refresh has changed.
func Changes(l *ledger.Ledger, id string) (changes []memory.Change, err error) {
	stores, err := memory.Layers(l)
	for _, store := range stores {
		changes = append(changes, slices.DeleteFunc(store.Recent(0, id), func(c memory.Change) bool { return c.Batch != id })...)
	}
	return changes, err
}

// Terms sets the terms on which a refresh may change a memory.
func Terms(l *ledger.Ledger, id string, store *memory.Store) error {
	if r := Find(l, id); r.ID == "" || r.End != nil {
		return errors.New("this refresh has ended")
	}
	store.Batch, store.AddOnly = id, store.Ledger.Private()
	return nil
}
