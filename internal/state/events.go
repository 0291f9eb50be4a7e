package state

// An Urgency says whether an event is worth a turn of the lead's.
type Urgency int

// The urgencies, least first.
const (
	Passive  Urgency = iota // it leaves nothing to decide, and waits for the next wake
	Routine                 // it waits a little for others like it
	Pressing                // it wakes an idle lead at once
	Personal                // the person did it, so it reaches even a lead that is working or paused
)

// An Event is one line of a wake.
type Event struct {
	ID string `json:"id"`
	// Prompt is the id of the text that tells of it, and Values fill that in.
	Prompt string            `json:"prompt"`
	Values map[string]string `json:"values,omitempty"`
	// Message is the id of the chat message that it stands for.
	Message string `json:"message,omitempty"`
}

// EventPrefix starts the subject of an event that is a record of its own.
const EventPrefix = "event/"

// A Wake is the part of a request that gives a lead its turn.
type Wake struct {
	Events []Event `json:"events"`
	// Streak counts the turns in a row, this one too, with no word from the person.
	Streak int `json:"streak,omitempty"`
}

// Heard says that a lead has finished a turn in which it was told some events.
// It lies in the subject that they came from, so it is archived with them.
type Heard struct {
	Events []string `json:"events"`
}

// RecordKind names the record.
func (Heard) RecordKind() string { return "heard" }

// HeardIn returns the events of a subject that a lead has dealt with.
func HeardIn(entries []Entry) map[string]bool {
	heard := map[string]bool{}
	for _, mark := range Each[Heard](entries) {
		for _, id := range mark.Events {
			heard[id] = true
		}
	}
	return heard
}
