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
	trails   map[string]*trail   // by task id
	passages map[string]*passage // by change id
	reviews  map[string]*review  // by inspection id
	runs     map[string]string   // the standing agent's name, by run id
}

// A trail is the steps of one task.
type trail struct {
	Doer
	host, run string
	inspects  bool
	asked     time.Time
	steps     []footprint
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
	return &Activity{map[string]*trail{}, map[string]*passage{}, map[string]*review{}, map[string]string{}}
}

func made[T any](all map[string]*T, id string) *T {
	if all[id] == nil {
		all[id] = new(T)
	}
	return all[id]
}

// Add folds more entries in.
func (a *Activity) Add(entries []Entry) {
	for _, entry := range entries {
		if progress, ok := Decode[Progress](entry); ok {
			made(a.trails, progress.Task).add(footprint{
				seq: progress.Seq, device: entry.Device, tool: progress.Tool, phase: progress.State,
				at: entry.Created.Time(), nanos: progress.CostNanos, tokens: progress.Tokens,
			})
		} else if spawn, ok := Decode[Spawn](entry); ok {
			made(a.trails, entry.ID).begin(entry, spawn)
		} else if call, ok := Decode[Call](entry); ok {
			a.runs[entry.ID] = call.Name
		} else {
			a.addOfTrain(entry)
		}
	}
}

func (a *Activity) addOfTrain(entry Entry) {
	if boarding, ok := Decode[Boarding](entry); ok {
		p := made(a.passages, entry.ID)
		p.branch, p.task = boarding.Branch, boarding.TaskID
	} else if ending, ok := Decode[Ending](entry); ok {
		p := made(a.passages, ending.Change)
		p.ended, p.checkBegan, p.checkEnded = entry.Created.Time(), ending.CheckBegan.Time(), ending.CheckEnded.Time()
	} else if inspection, ok := Decode[Inspection](entry); ok {
		r := made(a.reviews, entry.ID)
		r.change, r.began = inspection.Change, entry.Created.Time()
	} else if verdict, ok := Decode[Verdict](entry); ok {
		made(a.reviews, verdict.Inspection).ended = entry.Created.Time()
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
}

func (a *Activity) doer(t *trail) Doer {
	doer := t.Doer
	if t.run != "" {
		doer.Agent = cmp.Or(a.runs[t.run], doer.Agent)
	}
	return doer
}

// A Charge is what one step of a task used.
type Charge struct {
	Doer
	Tool          string
	At            time.Time
	Nanos, Tokens int64
}

// Charges yields what has been used, in no order.
func (a *Activity) Charges(yield func(Charge) bool) {
	for _, t := range a.trails {
		var nanos, tokens int64
		for _, step := range t.steps {
			if step.device != t.host || step.nanos <= nanos && step.tokens <= tokens {
				continue
			}
			if !yield(Charge{a.doer(t), step.tool, step.at, max(0, step.nanos-nanos), max(0, step.tokens-tokens)}) {
				return
			}
			nanos, tokens = max(nanos, step.nanos), max(tokens, step.tokens)
		}
	}
}
