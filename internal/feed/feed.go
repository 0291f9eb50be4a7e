// Package feed tells a long-lived viewer when to read again: it watches the
// fleets and the home, and says roughly what changed.
package feed

import (
	"context"
	"slices"
	"sync"
)

// A Kind is a set of sorts of change.
type Kind uint

// The sorts of change.
const (
	Fleets   Kind = 1 << iota // a fleet came or went
	Agents                    // cards, and who listens
	Mail                      // messages and their receipts
	Context                   // context files
	Claims                    // claims, and other unsigned records
	Records                   // tasks, steers, the train, the lead, approvals, standing agents, prompts
	Posts                     // meters, the train's status, other machines' output
	Memory                    // a fleet's, or the owner's
	Own                       // the owner's records, which hold in every fleet
	Drafts                    // drafts of standing agents
	Node                      // the node's status: who is connected, what has synced
	Settings                  // settings, repositories, keys and the roster
	Output                    // a followed file

	Everything = Output<<1 - 1
)

// A Change says what changed in each fleet, by topic. What is under "" may
// matter to any of them.
type Change map[string]Kind

// In returns what changed that matters to one fleet.
func (c Change) In(topic string) Kind { return c[topic] | c[""] }

// Anywhere returns all that changed.
func (c Change) Anywhere() (all Kind) {
	for _, kind := range c {
		all |= kind
	}
	return all
}

func (c Change) add(other Change) {
	for topic, kind := range other {
		c[topic] |= kind
	}
}

// Places says what to watch. Root and Home need not exist yet.
type Places struct {
	Root, Home string
	// Fleet is a fleet that may lie outside the root, or "".
	Fleet string
	// Running reports whether the node runs. One that is killed changes no file.
	Running func() bool
}

// A Feed serves any number of viewers from one set of watches. It is safe for
// concurrent use.
type Feed struct {
	mu          sync.Mutex
	subscribers []chan Change
	watcher     *watcher
}

// Start watches until ctx ends. Subscribe, then read, and nothing is missed.
func Start(ctx context.Context, places Places) *Feed { return start(ctx, places, systemLimits()) }

func start(ctx context.Context, places Places, limits limits) *Feed {
	f := &Feed{watcher: newWatcher(places, limits)}
	go f.watcher.run(ctx, f.publish)
	return f
}

// Subscribe returns the changes from now until ctx ends. The channel is never
// closed. Whatever happens while the viewer is busy comes as one change.
func (f *Feed) Subscribe(ctx context.Context) <-chan Change {
	changes := make(chan Change, 1)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.subscribers = append(f.subscribers, changes)
	context.AfterFunc(ctx, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.subscribers = slices.DeleteFunc(f.subscribers, func(c chan Change) bool { return c == changes })
	})
	return changes
}

func (f *Feed) publish(change Change) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, changes := range f.subscribers {
		merged := Change{}
		select {
		case merged = <-changes:
		default:
		}
		merged.add(change)
		changes <- merged
	}
}

// Follow reports what is appended to a file as Output of a fleet, until ctx
// ends. Neither the file nor its directory need exist yet.
func (f *Feed) Follow(ctx context.Context, topic, file string) {
	f.watcher.follow(followed{topic, file}, +1)
	context.AfterFunc(ctx, func() { f.watcher.follow(followed{topic, file}, -1) })
}
