package state

import (
	"cmp"
	"slices"
	"time"
)

// ActivityPrefixes start the subjects that an Activity is folded from.
func ActivityPrefixes() []string { return []string{TaskPrefix, TrainPrefix, RunPrefix} }

// An Activity is when each agent did what, and at what cost. It keeps no text, so
// a long history stays small. Entries may be added in any order, and more than once.
type Activity struct {
	trails   daybook[trail]    // by task id
	passages daybook[passage]  // by change id
	reviews  daybook[review]   // by inspection id
	runs     map[string]string // the standing agent's name, by run id
}

// A trail is the steps of one task.
type trail struct {
	Doer
	host, run string
	inspects  bool
	asked     time.Time
	steps     []footprint
	latest    time.Time // of those
}

// A Doer is an agent, as a timeline or a bill names it.
type Doer struct {
	Agent   string `json:"agent"`
	Machine string `json:"machine"`
	// Task is the name under which to look it up, or "" for a branch that no task wrote.
	Task string `json:"task"`
}

type footprint struct {
	seq           int
	device, tool  string
	phase         Phase
	at            time.Time
	nanos, tokens int64
}

// A passage is one change's way through the train.
type passage struct {
	branch, task           string
	checkBegan, checkEnded time.Time
	ended                  time.Time
}

type review struct {
	change       string
	began, ended time.Time
}

// NewActivity returns an empty one.
func NewActivity() *Activity {
	return &Activity{newDaybook[trail](), newDaybook[passage](), newDaybook[review](), map[string]string{}}
}

// Add folds more entries in.
func (a *Activity) Add(entries []Entry) {
	for _, entry := range entries {
		if progress, ok := Decode[Progress](entry); ok {
			a.trails.change(progress.Task, func(t *trail) {
				t.add(footprint{
					seq: progress.Seq, device: entry.Device, tool: progress.Tool, phase: progress.State,
					at: entry.Created.Time(), nanos: progress.CostNanos, tokens: progress.Tokens,
				})
			})
		} else if spawn, ok := Decode[Spawn](entry); ok {
			a.trails.change(entry.ID, func(t *trail) { t.begin(entry, spawn) })
		} else if call, ok := Decode[Call](entry); ok {
			a.runs[entry.ID] = call.Name
		} else {
			a.addOfTrain(entry)
		}
	}
}

func (a *Activity) addOfTrain(entry Entry) {
	if boarding, ok := Decode[Boarding](entry); ok {
		a.passages.change(entry.ID, func(p *passage) { p.branch, p.task = boarding.Branch, boarding.TaskID })
	} else if ending, ok := Decode[Ending](entry); ok {
		a.passages.change(ending.Change, func(p *passage) {
			p.ended, p.checkBegan, p.checkEnded = entry.Created.Time(), ending.CheckBegan.Time(), ending.CheckEnded.Time()
		})
	} else if inspection, ok := Decode[Inspection](entry); ok {
		a.reviews.change(entry.ID, func(r *review) { r.change, r.began = inspection.Change, entry.Created.Time() })
	} else if verdict, ok := Decode[Verdict](entry); ok {
		a.reviews.change(verdict.Inspection, func(r *review) { r.ended = entry.Created.Time() })
	}
}

func (t *trail) begin(entry Entry, spawn Spawn) {
	name := TaskName(entry.Subject)
	t.Doer, t.host, t.asked = Doer{name, spawn.Machine, name}, spawn.Host, entry.Created.Time()
	t.inspects = spawn.Kind == Review && entry.By == ByTrain && !spawn.FromPerson
	switch {
	case spawn.Role.Leads():
		t.Agent = Lead
	case spawn.Role == StandingRole:
		t.run = spawn.Prompt
	}
}

func (t *trail) add(step footprint) {
	at, known := slices.BinarySearchFunc(t.steps, step, func(a, b footprint) int {
		return cmp.Or(cmp.Compare(a.seq, b.seq), cmp.Compare(a.device, b.device))
	})
	if !known {
		t.steps = slices.Insert(t.steps, at, step)
	}
	if step.at.After(t.latest) {
		t.latest = step.at
	}
}

func (a *Activity) doer(t *trail) Doer {
	doer := t.Doer
	if t.run != "" {
		doer.Agent = cmp.Or(a.runs[t.run], doer.Agent)
	}
	return doer
}

func (t trail) end() time.Time {
	for _, step := range slices.Backward(t.steps) {
		if step.device != t.host {
			continue
		} else if occupationIn(step.phase) == "" {
			return t.latest
		}
		break
	}
	return time.Time{}
}

func (p passage) end() time.Time {
	if p.checkBegan.IsZero() {
		return p.ended
	}
	return p.checkEnded
}

func (r review) end() time.Time { return r.ended }
