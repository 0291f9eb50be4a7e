// Package cast holds the programs that play the agents of a chaos run, each as
// a process of its own that may be killed at any moment.
package cast

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/diary"
)

// A Mailer is an agent in a terminal: it sends its share of the mail, and
// handles whatever it gets, through the `fleet` command.
type Mailer struct {
	Seed          uint64
	Number, Among int
	Messages      int
	Every         time.Duration
}

// MailerName names the mailer with a number.
func MailerName(number int) string { return fmt.Sprintf("m%02d", number) }

func (m Mailer) name() string { return MailerName(m.Number) }

// Hold is a file beside the diary. While it exists, no mailer begins a message.
const Hold = "hold"

// Run goes on from where the last process with this name was killed, and never returns.
func (m Mailer) Run() {
	go func() {
		for {
			m.read()
			_, _ = m.fleet("watch", "--once", "--timeout", "10") // whatever ends it, the next look tells
			time.Sleep(m.Every)                                  // an agent takes its mail between turns
		}
	}()
	for m.Progress().Sent < m.Messages {
		began := time.Now()
		if _, err := os.Stat(diary.Inherited().Path(Hold)); err != nil {
			m.send(m.Progress().Sent)
			m.tally(".sent", 1)
		}
		time.Sleep(m.Every - time.Since(began))
	}
	select {} // the reading goes on
}

// Progress counts the messages that a mailer is through with.
type Progress struct{ Sent, Handled int }

// Progress is kept in the lengths of two files, which no kill can garble.
func (m Mailer) Progress() Progress {
	length := func(suffix string) int {
		if info, err := os.Stat(diary.Inherited().Path(m.name() + suffix)); err == nil {
			return int(info.Size())
		}
		return 0
	}
	return Progress{length(".sent"), length(".handled")}
}

func (m Mailer) tally(suffix string, count int) {
	diary.Inherited().Append(m.name()+suffix, make([]byte, count))
}

// send tries one message under one key until it is accepted. One in ten is
// tried only once, and must then reach all of its recipients or none.
func (m Mailer) send(number int) {
	dice := rand.New(rand.NewPCG(m.Seed, uint64(m.Number)<<32|uint64(number)))
	note := diary.Note{Event: diary.Sending, Who: m.name(), What: fmt.Sprint(m.name(), "-", number), Text: fmt.Sprintf("%016x", dice.Uint64())}
	recipients := 1
	if dice.IntN(8) == 0 {
		recipients = min(3, m.Among-1)
	}
	for _, step := range dice.Perm(m.Among - 1)[:recipients] {
		note.To = append(note.To, MailerName((m.Number+1+step)%m.Among))
	}
	body := note.Text + strings.Repeat("\nA line of the message.", dice.IntN(40))
	diary.Inherited().Write(note)
	for persists := dice.IntN(10) > 0; ; time.Sleep(300 * time.Millisecond) {
		var sent struct{ ID string }
		output, err := m.fleet("send", "--to", strings.Join(note.To, ","), "--subject", note.What, "--body", body, "--key", note.What)
		if err == nil && json.Unmarshal(output, &sent) == nil {
			diary.Inherited().Write(diary.Note{Event: diary.Sent, Who: note.Who, What: note.What, ID: sent.ID})
			return
		} else if !persists {
			diary.Inherited().Write(diary.Note{Event: diary.GaveUp, Who: note.Who, What: note.What})
			return
		}
	}
}

// read handles the mail that is there now.
func (m Mailer) read() {
	var letters []struct{ ID, Subject, Body string }
	if output, err := m.fleet("inbox"); err != nil || json.Unmarshal(output, &letters) != nil || len(letters) == 0 {
		return
	}
	done := []string{"done"}
	notes := make([]diary.Note, len(letters))
	for i, letter := range letters {
		first, _, _ := strings.Cut(letter.Body, "\n")
		notes[i], done = diary.Note{Event: diary.Shown, Who: m.name(), What: letter.Subject, ID: letter.ID, Text: first}, append(done, letter.ID)
	}
	diary.Inherited().Write(notes...)
	m.tally(".handled", len(letters)) // first, as too low a count could hold the mail for good
	if _, err := m.fleet(done...); err == nil {
		for i := range notes {
			notes[i] = diary.Note{Event: diary.Handled, Who: m.name(), What: notes[i].What}
		}
		diary.Inherited().Write(notes...)
	}
}

func (m Mailer) fleet(args ...string) ([]byte, error) {
	cmd := exec.Command("fleet", append(args, "--as", m.name(), "--json")...)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil && complaint.Len() > 0 {
		diary.Inherited().Write(diary.Note{Event: diary.Refused, Who: m.name(), What: args[0], Text: complaint.String()})
	}
	return output, err
}
