package runner

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
)

const (
	mostReminders = 2
	mostEchoes    = 8
	// echoesFade is the quiet after which mail starts a new chain.
	echoesFade = 10 * time.Minute
)

func (s *step) takesMail() bool {
	t := s.task
	return t.State != state.Stopped && t.State != state.Failed && !t.Cleaned && !t.Muted && !t.Rival && s.live.wake == ""
}

func (s *step) mailIsDue() bool {
	return s.takesMail() && (len(s.mail.senders) > 0 || s.reminderIsDue())
}

func (s *step) reminderIsDue() bool { return s.task.Reminders < mostReminders && s.ignoresMail() }

// ignoresMail reports whether the agent has rested for long with mail that it
// was shown and has not handled.
func (s *step) ignoresMail() bool {
	l := &s.live
	return s.mail.unread > 0 && !l.inTurn && len(l.untaken) == 0 && s.due(l.lastMail.Add(s.remind<<s.task.Reminders))
}

// tendMail stops the wake-ups that lead nowhere.
func (s *step) tendMail() {
	t := s.task
	if s.mail.unread == 0 && t.Reminders > 0 {
		if t.Reminders > mostReminders && t.State != state.Failed {
			s.dropNeeds(func(n state.Need) bool { return n.Kind == state.Escalation })
		}
		t.Reminders = 0
	}
	switch {
	case !s.takesMail():
	case s.mail.fromTasks && t.Echoes >= mostEchoes && s.now.Sub(s.live.lastMail) < echoesFade:
		t.Muted = true
		if !s.mail.circling {
			s.needDecision(state.Circle, fmt.Sprintf("mail from other tasks has woken %s %d times in a row with nothing committed, so it is paused", t.Name, t.Echoes), "")
		}
	case t.Reminders == mostReminders && s.ignoresMail():
		t.Reminders++
		s.needDecision(state.Escalation, fmt.Sprintf("%s has left %d messages unhandled after %d reminders",
			t.Name, s.mail.unread, mostReminders), "")
	}
}

// mailParts returns the wake-up that is due, if any. alone says that nothing
// else opens the turn.
func (s *step) mailParts(alone bool) []part {
	t, l := s.task, &s.live
	if !s.mailIsDue() && s.takesMail() && s.mail.quiet && !alone {
		return []part{{prompt: "mail.wake"}}
	} else if !s.mailIsDue() {
		return nil
	}
	quiet := s.now.Sub(l.lastMail)
	l.lastMail = s.now
	if len(s.mail.senders) == 0 {
		t.Reminders++
		return []part{{"mail.reminder", prompts.Values{"count": strconv.Itoa(s.mail.unread)}}}
	}
	if quiet >= echoesFade {
		t.Echoes = 0
	}
	if alone && s.mail.fromTasks {
		t.Echoes++
	}
	s.dropNeeds(func(n state.Need) bool { return isQuestion(n) && slices.Contains(s.mail.senders, n.Of) })
	return []part{{prompt: "mail.wake"}}
}
