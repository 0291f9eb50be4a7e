package steward

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// postReplies puts in the chat the last words of each turn, or why there were none.
func (a *attendant) postReplies(b *lead.Board) (err error) {
	for _, task := range b.Leads {
		for _, report := range task.Reports {
			text := lead.Reply(report)
			switch {
			case task.Spawn.Host != a.device || task.Cleaned:
			case text != "":
				err = errors.Join(err, a.posted.once(report.ID, func() error {
					_, err := lead.Say(a.ledger, state.Lead, report.ID, state.Remark{Voice: state.LeadVoice, Text: text})
					return err
				}))
			case report.Outcome != state.Finished && task == b.Current() && b.Office.Held() && task.State == state.Failed:
				why, _, _ := strings.Cut(report.Text, tasks.ChoicesMark)
				key := "failed " + task.ID + strconv.Itoa(report.Seq)
				err = errors.Join(err, a.posted.once(key, func() error {
					const next = "\nSay anything to try again, or start another with `fleet lead start --fresh`."
					return lead.Notice(a.ledger, key, "", "The lead has stopped on "+task.Spawn.Machine+": "+why+next, "")
				}))
			}
		}
	}
	return err
}

// markHeard notes, beside each event's source, that a lead has finished with it.
func (a *attendant) markHeard(b *lead.Board) (err error) {
	bySubject := map[string][]string{}
	for _, event := range b.Dealt() {
		bySubject[event.Subject] = append(bySubject[event.Subject], event.ID)
	}
	for subject, events := range bySubject {
		if subject == "" {
			err = errors.Join(err, a.fileMail(events))
			continue
		}
		_, writeErr := a.ledger.Write(ledger.Draft{Subject: subject, By: state.ByNode, Payload: state.Heard{Events: events}})
		err = errors.Join(err, writeErr)
	}
	return err
}

// dismiss stops each conversation of this machine's that is not the lead's, and
// cleans away those that will not go on.
func (a *attendant) dismiss(b *lead.Board) (err error) {
	for _, task := range b.Leads {
		current := task == b.Current()
		leaving := slices.ContainsFunc(task.Requests, func(r state.Asked) bool {
			return !r.Settled && (r.Verb == state.Stop || r.Verb == state.Clean)
		})
		if task.Spawn.Host != a.device || task.Cleaned || leaving || current && (b.Office.Held() || task.Ended()) {
			continue
		}
		verb := state.Stop
		if !task.Open() && !current {
			verb = state.Clean
		}
		if last := task.Requests[len(task.Requests)-1]; verb == state.Clean && last.Verb == verb {
			continue // its host has kept it, and says why
		}
		_, _, askErr := tasks.Ask(a.ledger, tasks.Author{Name: state.ByNode}, task.Name, state.Request{Verb: verb}, "")
		err = errors.Join(err, askErr)
	}
	return err
}
