package ops

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A proposal is one thing that an operator may do only when the person agrees.
type proposal struct {
	Start   *SpawnAgentInput   `json:"start,omitempty"`
	Brief   string             `json:"brief,omitempty"`
	Message *MessageAgentInput `json:"message,omitempty"`
	Stop    string             `json:"stop,omitempty"`
	Resume  string             `json:"resume,omitempty"`
	Clean   []string           `json:"clean,omitempty"`
	// Memos holds, by id, the revision of each that was shown.
	Memos map[string]int `json:"memos,omitempty"`
}

// asksFirst reports whether the caller is an operator that has yet to be told yes.
func (s *Session) asksFirst() bool {
	return s.leads() && s.Supervised.Role == state.OperatorRole && s.confirmed == ""
}

func (s *Session) propose(what proposal, shown string) (Act, error) {
	const longest = 24 << 10
	author, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	if err := protocol.CheckText("text that the person has to read", shown, longest); err != nil {
		return Act{}, err
	}
	action, _ := json.Marshal(what) // text always encodes
	_, err = lead.Propose(l, state.Proposal{Shown: shown, Action: string(action), Term: author.Term})
	return Act{Proposed: shown}, err
}

func describeTask(task *state.Task) string {
	return fmt.Sprintf("%s on %s, in %s", task.Name, task.Spawn.Machine, task.Spawn.Repo)
}

// Enact does what the person has confirmed, exactly as it was proposed. It is for
// the node of the operator's machine, and safe to repeat.
func Enact(ctx context.Context, fleet string, office state.Office, proposed *state.Proposed) error {
	s := &Session{Dir: fleet, As: state.Lead, LocalFilesOnly: true, confirmed: proposed.ID}
	s.Supervised = &Supervised{Fleet: fleet, Name: state.Lead, Role: office.Role, Conversation: office.Conversation()}
	defer s.Close()
	author, l, err := s.asLead()
	var what proposal
	if err = errors.Join(err, json.Unmarshal([]byte(proposed.Action), &what)); err != nil {
		return err
	}
	var act Act
	switch {
	case what.Start != nil:
		_, err = s.startWorker(ctx, l, *what.Start, what.Brief)
	case what.Message != nil:
		_, err = s.MessageAgent(*what.Message)
	case what.Stop != "":
		_, err = s.StopAgent(ctx, AgentInput{what.Stop})
	case what.Resume != "":
		_, err = s.ResumeAgent(ctx, AgentInput{what.Resume})
	case what.Clean != nil:
		act, err = s.CleanAgents(ctx, AgentsInput{what.Clean})
	case what.Memos != nil:
		_, err = s.deliverMemos(l, author, what.Memos)
	default:
		err = errors.New("this node is too old for it")
	}
	for _, cleaning := range act.Cleanings {
		if !cleaning.Removed {
			err = errors.Join(err, fmt.Errorf("%s was kept: %s", cleaning.Name, cleaning.Keep))
		}
	}
	return err
}

// confirmInChat takes a bare yes or no as the answer to an operator, when there is
// nothing else that it could answer. It returns the topic of such a message.
func (s *Session) confirmInChat(l *ledger.Ledger, text string) (topic string, err error) {
	word, all := strings.CutSuffix(strings.ToLower(strings.Trim(text, " \t\n.!")), " all")
	given, understood := yesOrNo(word)
	waits := lead.Read(l).Waits()
	proposals := slices.DeleteFunc(slices.Clone(waits), func(w lead.Wait) bool { return w.Kind != lead.Confirmation })
	if !understood || len(proposals) == 0 {
		return "", nil
	}
	if len(proposals) < len(waits) || len(waits) > 1 && !all {
		s.notify("several things wait on you, so that confirms nothing: see `fleet needs`, and run %s",
			lead.HowToAnswer(lead.Confirmation, proposals[len(proposals)-1].ID))
		return "", nil
	}
	s.notify("that answers what the operator proposed")
	for _, wait := range waits {
		err = errors.Join(err, consent(l, wait.ID, state.Consent{Given: given}, ""))
	}
	return string(lead.Confirmation), err
}

func yesOrNo(word string) (yes, understood bool) {
	yes = slices.Contains([]string{"yes", "y", "go", "ok", "allow", "approve"}, word)
	return yes, yes || slices.Contains([]string{"no", "n", "nvm", "deny", "reject"}, word)
}

func consent(l *ledger.Ledger, id string, answer state.Consent, key string) error {
	if err := protocol.CheckText("reason", answer.Reason, protocol.MaxLine); err != nil {
		return err
	}
	_, err := l.Write(ledger.Draft{
		Subject: state.ProposalPrefix + id, By: state.Person, Payload: answer, ID: ledger.KeyID(state.Person, key),
	})
	return err
}
