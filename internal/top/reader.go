package top

import (
	"context"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// How far back the person can scroll.
const (
	outputBytes  = 256 << 10
	chatMessages = lead.KeptMessages // with more, each change would read the archive
)

// A focus is what the person looks at, beyond the lists.
type focus struct {
	dir          string // the fleet, or "" for the first
	task         string
	repo, branch string
	chat         bool
}

// A world is all that the screen shows. The reader never changes a part that it has sent.
type world struct {
	dir, topic string
	askedDir   string // which differs from dir if that fleet is gone, or none was named
	fleets     []ops.FleetSummary
	node       control.Status
	needs      []ops.FleetNeed
	lead       ops.Lead
	tasks      []ops.Task
	members    []ops.Member
	train      []queue.Row
	detail
	// problem is the latest thing that went wrong in reading.
	problem string
}

// A detail is what was read for a focus.
type detail struct {
	focus  focus
	log    ops.Log
	steers []ops.Steer
	checks ops.TrainLog
	chat   []ops.ChatMessage
}

// A reader reads again whatever part of the world a change may have touched.
type reader struct {
	changes  *feed.Feed
	focus    focus
	session  *ops.Session
	unfollow context.CancelFunc
	world    world
}

const records = feed.Records | feed.Own | feed.Node | feed.Settings

func (r *reader) run(ctx context.Context, wanted <-chan focus, send func(world)) {
	changes := r.changes.Subscribe(ctx)
	minutes := time.NewTicker(time.Minute) // ages grow, and agents fall silent, with no file changing
	defer minutes.Stop()
	r.unfollow = func() {}
	for change := (feed.Change{"": feed.Everything}); ; {
		if r.read(ctx, change) {
			send(r.world)
		}
		select {
		case <-ctx.Done():
			r.session.Close()
			return
		case change = <-changes:
		case <-minutes.C:
			change = feed.Change{"": feed.Agents | feed.Posts}
		case r.focus = <-wanted:
			if change = nil; r.focus.dir != r.world.dir {
				change = feed.Change{"": feed.Everything}
			}
		}
	}
}

func (r *reader) read(ctx context.Context, change feed.Change) (changed bool) {
	w := &r.world
	if change.Anywhere()&feed.Fleets != 0 {
		r.open()
		change = feed.Change{"": feed.Everything}
	}
	here, s := change.In(w.topic), r.session
	if w.askedDir = r.focus.dir; w.dir == "" {
		return true
	}
	if change.Anywhere()&records != 0 {
		s.Reread()
	}
	if change.Anywhere()&(records|feed.Posts|feed.Agents) != 0 {
		w.needs, changed = noting[[]ops.FleetNeed](w)(s.NeedsEverywhere()), true
	}
	if here&(records|feed.Posts) != 0 {
		w.tasks = noting[[]ops.Task](w)(s.Tasks(ops.TasksInput{}))
		w.train = noting[[]queue.Row](w)(s.Train(ops.TrainInput{}))
	}
	if here&records != 0 {
		w.lead = noting[ops.Lead](w)(s.LeadStatus())
		w.node = control.NodeStatus()
	}
	if here&(feed.Agents|feed.Mail|feed.Node) != 0 {
		w.members, changed = noting[[]ops.Member](w)(s.Members()), true
	}
	if here&(records|feed.Posts|feed.Output) != 0 || r.focus != w.focus {
		r.readDetail(ctx, here&feed.Records != 0)
		changed = true
	}
	return changed
}

// open finds the fleets afresh, and stays with the one in view if it is still there.
func (r *reader) open() {
	w := &r.world
	if r.session != nil {
		r.session.Close()
	}
	*w = world{}
	r.session = &ops.Session{Dir: r.focus.dir, Notify: func(text string) { w.problem = text }}
	w.fleets = noting[[]ops.FleetSummary](w)(r.session.Fleets())
	if _, err := r.session.Fleet(); err != nil && len(w.fleets) > 0 {
		r.session.Dir = ops.Busiest(w.fleets).Dir
	}
	if fleet, err := r.session.Fleet(); err == nil {
		w.dir, w.topic = fleet.Dir(), fleet.Topic()
		if !slices.ContainsFunc(w.fleets, func(f ops.FleetSummary) bool { return f.Dir == w.dir }) {
			w.fleets = append(w.fleets, ops.FleetSummary{Topic: w.topic, Dir: w.dir})
		}
	}
}

// readDetail leaves out errors: they only say that what was chosen has just gone.
func (r *reader) readDetail(ctx context.Context, newRecords bool) {
	s, at, before := r.session, r.focus, r.world.detail
	now := detail{focus: at}
	notify := s.Notify
	s.Notify = nil
	defer func() { r.world.detail, s.Notify = now, notify }()
	if at != before.focus || newRecords { // a name may have passed to a new task
		following, unfollow := context.WithCancel(ctx)
		if at.task != "" {
			_ = s.FollowOutput(following, r.changes, at.task)
		}
		r.unfollow()
		r.unfollow = unfollow
	}
	switch {
	case at.chat && before.focus == at && !newRecords:
		now.chat = before.chat
	case at.chat:
		now.chat, _ = s.ChatHistory(ops.ChatHistoryInput{Last: chatMessages})
	case at.task != "":
		now.log, _ = s.Logs(ops.LogsInput{Name: at.task, Last: outputBytes})
		now.steers, _ = s.Steers(ops.TasksInput{Names: []string{at.task}})
	case at.branch != "":
		now.checks, _ = s.TrainLog(ops.TrainLogInput{Repo: at.repo, Branch: at.branch})
	}
}

// noting returns a function that keeps a verb's result, and notes its error.
func noting[T any](w *world) func(T, error) T {
	return func(result T, err error) T {
		if err != nil {
			w.problem = err.Error()
		}
		return result
	}
}
