package steward

import (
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

func (d *desk) wake(b *lead.Board) error {
	now, policy, seen := time.Now(), lead.PolicyOf(d.settings), map[string]time.Time{}
	firstSeen := func(e lead.Event) time.Time {
		if seen[e.ID] = d.seen[e.ID]; seen[e.ID].IsZero() {
			seen[e.ID] = now
		}
		return seen[e.ID]
	}
	decision := b.Decide(policy, now, firstSeen)
	d.seen = seen
	if d.remindAt(decision.Alarm); decision.Request == nil {
		d.lag = lag{}
	}
	if decision.Paused != "" {
		return d.once(decision.Paused, func() error {
			text := fmt.Sprintf("The lead has taken %d turns in a row with no word from you, so it has paused. Its agents carry on. Say anything to wake it.", policy.Turns)
			return lead.Notice(d.ledger, "paused "+decision.Paused, string(lead.Paused), text, decision.Paused)
		})
	} else if decision.Request == nil || d.awaitsAttachment(b, decision.Request.Wake, now) || d.catchesUp(now) {
		return nil
	}
	request := *decision.Request
	request.Text = strconv.Itoa(len(request.Wake.Events)) + " events"
	if decision.Blank {
		return d.begin(b, request)
	}
	current := b.Current()
	request.Task, request.Order = current.ID, current.NextOrder()
	_, err := d.ledger.Write(ledger.Draft{Subject: state.TaskSubject(current.Name), By: state.ByNode, Payload: request})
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
func (d *desk) catchesUp(now time.Time) bool {
	const stalled, longest, pause = 2 * time.Second, time.Minute, 5 * time.Millisecond
	was := d.lag
	if d.lag.records = d.awaited(d.ledger.Fleet.Topic(), "records"); d.lag.records == 0 {
		if d.lag = (lag{}); was.records > 0 { // the last of them are on disk, and may not be on the board
			_ = d.ledger.Refresh() // the hub reports what is wrong
			d.remindAt(now)
		}
		return was.records > 0
	}
	if was.records == 0 {
		d.lag.since = now
	}
	if d.lag.records != was.records {
		d.lag.moved = now
	}
	if now.Sub(d.lag.moved) > stalled || now.Sub(d.lag.since) > longest {
		return false
	}
	d.remindAt(now.Add(max(pause, now.Sub(d.lag.since)/10)))
	return true
}

// awaitsAttachment gives a file the time to catch up with its message.
func (d *desk) awaitsAttachment(b *lead.Board, wake *state.Wake, now time.Time) bool {
	const patience, pause = time.Minute, 100 * time.Millisecond
	for _, event := range wake.Events {
		i := slices.IndexFunc(b.Chat, func(m *state.Message) bool { return m.ID == event.Message })
		if i >= 0 && now.Sub(d.seen[event.ID]) < patience &&
			slices.ContainsFunc(b.Chat[i].Attachments, func(a protocol.Attachment) bool { return !lead.Arrived(d.ledger.Fleet, a) }) {
			d.remindAt(now.Add(pause))
			return true
		}
	}
	return false
}

// begin starts a blank conversation. Its first wake is written before its task, so
// that the two reach the model as one message.
func (d *desk) begin(b *lead.Board, request state.Request) error {
	office := b.Office
	spawn := state.Spawn{
		FromPerson: true, Host: office.Host, Machine: office.Machine, Conversation: office.Conversation(), Guidance: strings.Join(d.ledger.LatestGuidance(), " "),
		Job: state.Job{Role: office.Role, Kind: state.Read, Repo: office.Repo, Profile: request.Profile, Prompt: string(office.Role)},
	}
	if current := b.Current(); current != nil {
		spawn.Generation = current.Spawn.Generation + 1
	}
	id := protocol.DerivedID(string(spawn.Conversation), strconv.Itoa(spawn.Generation))
	subject := state.TaskSubject(state.Lead + "-" + tasks.Short(id))
	if slices.ContainsFunc(d.ledger.About(subject), func(e state.Entry) bool { return e.ID == id }) { // and archived
		id = protocol.NewID()
		subject = state.TaskSubject(state.Lead + "-" + tasks.Short(id))
	}
	request.Task, request.Order = id, 1
	if _, err := d.ledger.Write(ledger.Draft{Subject: subject, By: state.ByNode, Payload: request, ID: protocol.DerivedID(id, "first")}); err != nil {
		return err
	}
	_, err := d.ledger.Write(ledger.Draft{Subject: subject, By: state.Person, Payload: spawn, ID: id})
	return err
}
