package steward

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

func (a *attendant) wake(b *lead.Board) error {
	now, policy, seen := time.Now(), lead.PolicyOf(a.settings), map[string]time.Time{}
	firstSeen := func(e lead.Event) time.Time {
		seen[e.ID] = cmp.Or(a.seen[e.ID], now)
		return seen[e.ID]
	}
	decision := b.Decide(policy, now, firstSeen)
	a.seen = seen
	a.remindAt(decision.Alarm)
	if decision.Request == nil {
		a.lag = lag{}
	}
	if decision.Paused != "" {
		return a.posted.once(decision.Paused, func() error {
			text := fmt.Sprintf("The lead has taken %d turns in a row with no word from you, so it has paused. Its agents carry on. Say anything to wake it.", policy.Turns)
			return lead.Notice(a.ledger, "paused "+decision.Paused, string(lead.Paused), text, decision.Paused)
		})
	} else if decision.Request == nil || a.awaitsAttachment(b, decision.Request.Wake, now) || a.catchesUp(now) {
		return nil
	}
	request := *decision.Request
	request.Text = strconv.Itoa(len(request.Wake.Events)) + " events"
	if decision.Blank {
		return a.begin(b, request)
	}
	current := b.Current()
	request.Task, request.Order = current.ID, current.NextOrder()
	_, err := a.ledger.Write(ledger.Draft{Subject: state.TaskSubject(current.Name), By: state.ByNode, Payload: request})
	return err
}

// A lag is the records that are known to be on their way.
type lag struct {
	records      int
	since, moved time.Time
}

// catchesUp holds a wake while records are arriving, as they do in any order when a
// machine comes back. One of them may replace the lead, or say that an earlier lead
// has dealt with these events.
func (a *attendant) catchesUp(now time.Time) bool {
	const stalled, longest, pause = 2 * time.Second, time.Minute, 5 * time.Millisecond
	was := a.lag
	if a.lag.records = a.awaited(a.ledger.Fleet.Topic(), "records"); a.lag.records == 0 {
		a.lag = lag{}
		if was.records > 0 { // the last of them are on disk, and may not be on the board
			_ = a.ledger.Refresh() // the hub reports what is wrong
			a.remindAt(now)
		}
		return was.records > 0
	}
	if was.records == 0 {
		a.lag.since = now
	}
	if a.lag.records != was.records {
		a.lag.moved = now
	}
	if now.Sub(a.lag.moved) > stalled || now.Sub(a.lag.since) > longest {
		return false
	}
	a.remindAt(now.Add(max(pause, now.Sub(a.lag.since)/10)))
	return true
}

// awaitsAttachment gives a file the time to catch up with its message.
func (a *attendant) awaitsAttachment(b *lead.Board, wake *state.Wake, now time.Time) bool {
	const patience, pause = time.Minute, 100 * time.Millisecond
	missing := func(file protocol.Attachment) bool { return !lead.Arrived(a.ledger.Fleet, file) }
	for _, event := range wake.Events {
		message := b.Message(event.Message)
		if message != nil && now.Sub(a.seen[event.ID]) < patience && slices.ContainsFunc(message.Attachments, missing) {
			a.remindAt(now.Add(pause))
			return true
		}
	}
	return false
}

// begin starts a blank conversation. Its first wake is written before its task, so
// that the two reach the model as one message.
func (a *attendant) begin(b *lead.Board, request state.Request) error {
	office := b.Office
	spawn := state.Spawn{
		FromPerson: true, Host: office.Host, Machine: office.Machine, Conversation: office.Conversation(),
		Guidance: strings.Join(a.ledger.LatestGuidance(), " "),
		Job:      state.Job{Role: office.Role, Kind: state.Read, Repo: office.Repo, Profile: request.Profile, Prompt: string(office.Role)},
	}
	if current := b.Current(); current != nil {
		spawn.Generation = current.Spawn.Generation + 1
	}
	id := protocol.DerivedID(string(spawn.Conversation), strconv.Itoa(spawn.Generation))
	subject := state.TaskSubject(state.Lead + "-" + tasks.Short(id))
	if slices.ContainsFunc(a.ledger.About(subject), func(e state.Entry) bool { return e.ID == id }) { // and archived
		id = protocol.NewID()
		subject = state.TaskSubject(state.Lead + "-" + tasks.Short(id))
	}
	request.Task, request.Order = id, 1
	first := ledger.Draft{Subject: subject, By: state.ByNode, Payload: request, ID: protocol.DerivedID(id, "first")}
	if _, err := a.ledger.Write(first); err != nil {
		return err
	}
	_, err := a.ledger.Write(ledger.Draft{Subject: subject, By: state.Person, Payload: spawn, ID: id})
	return err
}
