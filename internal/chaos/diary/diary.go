// Package diary is the chaos run's own record of what happened. The driver and
// every agent append to one file, which no fault touches, so its order is the
// order of events whatever the machines' clocks say.
package diary

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// Variable names the diary's directory in the environment of every process.
const Variable = "CHAOS_DIARY"

// An Event is a kind of note.
type Event string

// What the notes tell.
const (
	Sending Event = "sending" // Who is about to send the message What, with the body Text, To some agents
	Sent    Event = "sent"    // `fleet send` accepted it, as ID
	GaveUp  Event = "gave up" // it failed, and Who will not try again
	Shown   Event = "shown"   // `fleet inbox` showed Who the message What, as ID, with the body Text
	Handled Event = "handled" // `fleet done` accepted the message What

	Spawned Event = "spawned" // `fleet spawn` accepted the task What
	Steered Event = "steered" // `fleet steer` accepted the steer What, as ID
	Ended   Event = "ended"   // the machine Who showed the steer What in the final state Text
	Heard   Event = "heard"   // the agent Who was told What; Text is Warned if that came as a possible repeat
	Twin    Event = "twin"    // the agent Who began a turn while another process of it lived

	Approving Event = "approving" // the person is about to approve the command What
	Ran       Event = "ran"       // the command What started on the machine Who
	Finished  Event = "finished"  // and came to its end
	Passed    Event = "passed"    // the train's check passed on the tree What

	Fault   Event = "fault"   // the fault What struck Who
	Refused Event = "refused" // the command What failed on Who, saying Text
)

// Warned marks a message that told its agent that it may be a repeat.
const Warned = "warned"

// A Note is one line of the diary.
type Note struct {
	Event Event    `json:"event"`
	Who   string   `json:"who,omitempty"`
	What  string   `json:"what,omitempty"`
	ID    string   `json:"id,omitempty"`
	Text  string   `json:"text,omitempty"`
	To    []string `json:"to,omitempty"`
}

// A Diary is the directory that holds the notes, and what agents remember.
type Diary string

// Inherited returns the diary of the run that started this process.
func Inherited() Diary { return Diary(os.Getenv(Variable)) }

// Path returns the path of a file beside the notes.
func (d Diary) Path(name string) string { return filepath.Join(string(d), name) }

// Write appends notes.
func (d Diary) Write(notes ...Note) {
	// The first newline ends whatever a killed writer left.
	lines := bytes.NewBufferString("\n")
	for _, note := range notes {
		_ = json.NewEncoder(lines).Encode(note) // text always encodes
	}
	d.Append("notes", lines.Bytes())
}

// Append adds to a file. It panics if it cannot, as no verdict would then be sound.
func (d Diary) Append(name string, data []byte) {
	file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.Write(data)
	}
	if err != nil {
		panic(err)
	}
}

// Read returns every whole note, in order.
func (d Diary) Read() (notes []Note) {
	data, _ := os.ReadFile(d.Path("notes"))
	for line := range bytes.Lines(data) {
		var note Note
		if len(line) > 1 && json.Unmarshal(line, &note) == nil {
			notes = append(notes, note)
		}
	}
	return notes
}
