package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	keys "github.com/fleetfs/fleet/internal/keyring"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// A needCard is a need, with what its form takes.
type needCard struct {
	ops.FleetNeed
	// Elsewhere means that there are other fleets to tell its own from.
	Elsewhere bool
	// These are an approval's.
	Digest   string
	Key      keys.Key
	Unlocked bool
}

func (v *visit) cardOf(need ops.FleetNeed) *needCard {
	card := &needCard{FleetNeed: need, Elsewhere: len(v.Topics) > 1, Unlocked: v.Unlocked}
	if need.Kind != lead.Approval {
		return card
	}
	in := v.Session
	if need.Fleet != v.Topic {
		in = &ops.Session{Dir: need.Dir}
		defer in.Close()
	}
	gate, err := in.GateToApprove(need.ID)
	if err == nil {
		card.Text, card.Digest = lead.DescribeGate(gate.Gate), gate.Digest // the two from one reading
		card.Key, err = v.server.keyring.describe(in)
	}
	if err != nil {
		v.note(err.Error())
	}
	return card
}

type needsData struct {
	Cards  []*needCard
	Pager  pager
	Gates  []ops.Gate
	Topic  string
	Open   []ops.Task
	More   int
	Trains []*ops.Railway
}

func needsPage(v *visit) (d needsData, err error) {
	const mostGates, mostTasks = 3, 12
	var needs []ops.FleetNeed
	needs, d.Pager = paged(v, v.Needs, 30)
	for _, need := range needs {
		d.Cards = append(d.Cards, v.cardOf(need))
	}
	gates, gatesErr := v.Gates()
	for _, gate := range slices.Backward(gates) {
		if gate.State != state.GateWaiting && (len(d.Gates) < mostGates || !gate.State.Final()) {
			d.Gates = append(d.Gates, gate)
		}
	}
	tasks, tasksErr := v.Tasks(ops.TasksInput{})
	tasks = slices.DeleteFunc(tasks, func(t ops.Task) bool { return t.State.Closed() })
	slices.SortStableFunc(tasks, byUrgency)
	d.Topic, d.Open, d.More = v.Topic, tasks[:min(len(tasks), mostTasks)], max(0, len(tasks)-mostTasks)
	d.Trains, err = v.Railways()
	if err = cmp.Or(gatesErr, tasksErr, err); err != nil { // it must not hide what other fleets need
		v.note(err.Error())
	}
	return d, nil
}

// answer takes a button's word, which may be followed by what was typed.
func (a *act) answer() error {
	text := strings.TrimSpace(a.field("word") + " " + a.field("text"))
	if a.on("choice") {
		if a.word("text") != "" {
			return errors.New("send what you have typed, or clear it to take that choice")
		}
		text = a.field("choice")
	}
	task, err := a.Answer(a.ctx, ops.AnswerInput{KeyedRef: a.ref(), Text: text})
	a.say("Answered %s", task.Name)
	return err
}

func (a *act) ref() ops.KeyedRef { return ops.KeyedRef{ID: a.field("id"), Key: a.key} }

// approve unlocks the key for this browser, if it comes with the passphrase.
func (a *act) approve() error {
	handle := a.request.Header.Get(unlockHeader)
	passphrase, unlocked := a.server.keyring.passphrase(handle)
	if a.on("unlock") {
		passphrase = a.field("passphrase")
	} else if !unlocked {
		return errors.New("the approval key is locked in this browser: unlock it to approve")
	}
	gate, err := a.Approve(a.ctx, ops.ApproveInput{KeyedRef: a.ref(), Digest: a.field("digest"), Passphrase: passphrase})
	if err != nil {
		a.server.keyring.lock(handle) // the key may have been replaced
		return err
	} else if a.on("unlock") {
		a.Unlock = a.server.keyring.unlock(passphrase)
	}
	a.say("Approved for %s", gate.Machine)
	return nil
}

func (a *act) lock() error {
	a.server.keyring.lock(a.request.Header.Get(unlockHeader))
	a.say("The approval key is locked")
	return nil
}

func (a *act) deny() error {
	_, err := a.Deny(a.ctx, ops.DenyInput{KeyedRef: a.ref(), Reason: a.word("reason")})
	a.say("Denied")
	return err
}

func (a *act) setSecret() error {
	secret, err := a.SetSecret(ops.SecretInput{Name: a.field("id"), Value: a.field("value"), Key: a.key})
	a.say("%s is sealed to %s", secret.Name, secret.Machine)
	return err
}
