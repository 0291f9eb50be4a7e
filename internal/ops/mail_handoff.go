package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// HandoffInput describes a job, in its five parts or as a whole Body.
type HandoffInput struct {
	To        string `json:"to"`
	Topic     string `json:"topic"`
	Goal      string `json:"goal,omitempty"`
	State     string `json:"state,omitempty"`
	Decisions string `json:"decisions,omitempty"`
	Next      string `json:"next,omitempty"`
	Where     string `json:"where,omitempty"`
	Body      string `json:"-"`
	Key       string `json:"key,omitempty"`
}

// Handoff passes a job to another agent, with the state of the working
// directory's repository and the tasks that the caller owes.
func (s *Session) Handoff(ctx context.Context, in HandoffInput) (fleetfs.HandedOff, error) {
	described, err := in.text()
	if err != nil {
		return fleetfs.HandedOff{}, err
	}
	agent, err := s.Agent()
	if err != nil {
		return fleetfs.HandedOff{}, err
	}
	gist := described
	var held []string
	for _, claim := range claims.Open(agent.Fleet()) {
		if claim.Holder == agent.Name() && claim.State == state.ClaimHeld {
			held = append(held, strconv.Quote(claim.Target))
		}
	}
	described += bullets("## Claims\n\nThese are yours now:", held)
	checkout, err := git.Describe(ctx, ".")
	if err == nil {
		described += describeCheckout(checkout)
	} else if !errors.Is(err, git.ErrNoRepository) {
		s.notify("the handoff says nothing of the repository: %v", err)
	}
	result, err := agent.HandOff(fleetfs.Handoff{
		To: in.To, Topic: in.Topic, Key: in.Key, Gist: gist,
		Text: func(owed []fleetfs.Mail, awaited []fleetfs.Outgoing) string {
			return described + describeOpenMail(agent.Name(), owed, awaited)
		},
	})
	if err != nil {
		return result, err
	}
	s.noteDelivery(result.Sent)
	if len(held) > 0 && !result.Repeated {
		if err := claims.Pass(agent.Fleet(), agent.Name(), in.To); err != nil {
			s.notify("your claims were not passed on, so release them: %v", err)
		}
	}
	if unread := len(agent.Fleet().Unread(agent.Name())); unread > 0 {
		s.notify("%d other unread messages stay with you: read them before you leave", unread)
	}
	if len(checkout.Uncommitted)+len(checkout.Unpushed) > 0 {
		s.notify("uncommitted or unpushed work stays on this machine: commit and push it if %s is on another", in.To)
	}
	return result, nil
}

func (in HandoffInput) text() (string, error) {
	parts := [][2]string{{"Goal", in.Goal}, {"State", in.State}, {"Decisions", in.Decisions}, {"Next", in.Next}, {"Where", in.Where}}
	text, given := "# Handoff: "+in.Topic+"\n\n", false
	for _, part := range parts {
		text += part[0] + ": " + cmp.Or(protocol.TrimBody(part[1]), "(not given)") + "\n"
		given = given || part[1] != ""
	}
	switch body := protocol.TrimBody(in.Body); {
	case body != "" && given:
		text += "\n" + body + "\n"
	case body != "":
		text = body + "\n"
	case !given:
		return "", errors.New("describe the job with --goal, --state, --decisions, --next and --where, or with --body-file")
	}
	return text, protocol.CheckText("handoff", text, protocol.MaxBody)
}

func describeCheckout(c git.Checkout) string {
	text := fmt.Sprintf("\n## Repository\n\nCheckout: %s on %s\nRemote: %s\nBranch: %s\nCommit: %s\n",
		c.Dir, home.Machine(), cmp.Or(c.Remote, "none"), cmp.Or(c.Branch, "none (detached)"), cmp.Or(c.Commit, "none yet"))
	text += bullets("Uncommitted changes, only in that checkout:", c.Uncommitted) +
		bullets("Unpushed commits, only in that checkout:", c.Unpushed) +
		bullets("Stashes, only in that checkout:", c.Stashes)
	return strings.ToValidUTF8(text, "?")
}

func describeOpenMail(sender string, owed []fleetfs.Mail, awaited []fleetfs.Outgoing) string {
	var passed, waiting []string
	for _, mail := range owed {
		passed = append(passed, fmt.Sprintf("%s (%s) from %s: %.200q", mail.ID, mail.Type, mail.From, mail.Subject))
	}
	for _, out := range awaited {
		for _, each := range out.Copies {
			waiting = append(waiting, fmt.Sprintf("%s (%s) to %s: %.200q", out.Message.ID, out.Message.Type, each.To, out.Message.Subject))
		}
	}
	return bullets("## Open tasks\n\nThese are in your inbox now. Reply to each:", passed) +
		bullets("## Awaited\n\n"+sender+" is waiting for replies to these. `fleet thread ID` shows them when they come:", waiting)
}

func bullets(heading string, lines []string) string {
	const most = 200
	if len(lines) == 0 {
		return ""
	}
	text := "\n" + heading + "\n- " + strings.Join(lines[:min(len(lines), most)], "\n- ") + "\n"
	if len(lines) > most {
		text += fmt.Sprintf("- and %d more\n", len(lines)-most)
	}
	return text
}
