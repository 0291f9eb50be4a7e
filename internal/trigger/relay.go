package trigger

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/vault"
	"github.com/fleetfs/fleet/protocol"
)

// relay sends each answer that is owed to Slack or Discord.
func (s *Service) relay() {
	for login, b := range s.bots {
		for _, each := range s.routes.Load().audience[login] {
			l := each.ledger
			if s.indexes[l] == nil { // the fleet is gone
				continue
			}
			for _, run := range s.indexes[l].Runs {
				if run.End != nil && !run.Settled() && strings.HasPrefix(run.Route, login.source+" ") {
					s.send(b, l, state.RunPrefix+run.ID, run.Route, answerOf(run))
				}
			}
			if len(each.people) > 0 {
				s.relayLead(b, l, login.source)
			}
		}
	}
}

// answerOf keeps the cause of a failure, which can name paths and settings, for the owner.
func answerOf(run *state.Run) string {
	if run.End.Failure != "" {
		return run.Name + " could not answer. Its owner can see why, with `fleet standing activity`."
	}
	return cmp.Or(run.End.Answer, run.Name+" has nothing to say.")
}

// relayLead sends the reply of each turn that read a remark from the platform. What
// the lead says in other turns may be about anything, and is not for a channel.
func (s *Service) relayLead(b *bot, l *ledger.Ledger, source string) {
	if s.boards[l] == nil {
		s.boards[l] = &lead.Reader{}
	}
	board := s.boards[l].Read(l)
	for _, message := range board.Chat {
		if message.Voice != state.InputVoice || message.By != source || message.Topic != source {
			continue
		}
		task, wake := board.Carrier(message.ID)
		if wake == nil {
			continue
		}
		for _, report := range task.Reports {
			if text := lead.Reply(report); text != "" && report.Corrects == "" && slices.Contains(report.For, wake.ID) {
				s.send(b, l, state.ChatPrefix+message.ID, message.Ref, text)
			}
		}
	}
}

func relayedID(subject string) string { return protocol.DerivedID("relayed", subject) }

func relayed(l *ledger.Ledger, subject string) bool {
	return slices.ContainsFunc(l.About(subject), func(e state.Entry) bool { return e.ID == relayedID(subject) })
}

func (s *Service) noteRelayed(l *ledger.Ledger, subject string, failure error) {
	var outcome state.Relayed
	if failure != nil {
		outcome.Failure = label(failure.Error())
	}
	_, err := l.Write(ledger.Draft{Subject: subject, By: state.ByNode, Payload: outcome, ID: relayedID(subject)})
	s.warn("cannot note an answer as sent", err)
}

// send posts a text beside the service, in as many parts as it takes.
func (s *Service) send(b *bot, l *ledger.Ledger, subject, route, text string) {
	if _, busy := b.sending.LoadOrStore(subject, true); busy {
		return
	} else if relayed(l, subject) {
		b.sending.Delete(subject)
		return
	}
	s.helpers.Go(func() {
		defer b.sending.Delete(subject)
		var secrets []string
		for _, secret := range vault.Secrets(l, l.Home()) {
			secrets = append(secrets, secret.Value)
		}
		var err error
		for part := range slices.Chunk([]rune(vault.NewScrubber(secrets).Scrub(text)), b.longest()) {
			if strings.TrimSpace(string(part)) == "" { // both platforms refuse it
				continue
			} else if err = b.persist(route, string(part)); err != nil {
				break
			}
		}
		if no, refused := errors.AsType[refusal](err); refused {
			source, _, _ := strings.Cut(route, " ")
			s.announce(l, "The bot cannot answer on "+source+": "+label(no.Error())+". Check its token, and that it may write there.")
		}
		if b.ctx.Err() == nil || err == nil {
			s.noteRelayed(l, subject, err)
		}
	})
}

// persist posts one part, and tries again for some minutes unless it is refused.
func (b *bot) persist(route, text string) error {
	const patience, lastPause = 30 * time.Second, 5 * time.Minute
	_, where, _ := strings.Cut(route, " ")
	place, thread, _ := strings.Cut(where, " ")
	for pause := time.Second; ; {
		ctx, cancel := context.WithTimeout(b.ctx, patience)
		err := b.post(ctx, place, thread, text)
		cancel()
		wait := pause
		if limit, limited := errors.AsType[delay](err); limited {
			wait = max(limit.wait, time.Second)
		} else if _, refused := errors.AsType[refusal](err); refused || err == nil || pause > lastPause {
			return err
		} else {
			pause *= 4
		}
		if !pace.Sleep(b.ctx, wait) {
			return err
		}
	}
}
