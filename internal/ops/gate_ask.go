package ops

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// DefaultApprovalTime is how long an approval is good for.
const DefaultApprovalTime = 15 * time.Minute

// GatedRunInput is a command that needs a person's approval.
type GatedRunInput struct {
	Command     string      `json:"command"`
	Class       state.Class `json:"class"`
	Reason      string      `json:"reason"`
	Dir         string      `json:"dir,omitempty"`
	On          string      `json:"on,omitempty"`
	Secrets     []string    `json:"secrets,omitempty"`
	SecretFiles []string    `json:"secret_files,omitempty"`
	Order       string      `json:"order,omitempty"`
}

// A Gate is a gated command, and where it stands.
type Gate struct {
	*state.Gate
	// Digest covers all that an approval signs but its expiry.
	Digest string `json:"digest"`
}

func findGate(l *ledger.Ledger, id string) Gate {
	return gateRow(l, state.GateOf(l.About(state.GatePrefix+id)))
}

func gateRow(l *ledger.Ledger, gate *state.Gate) Gate {
	if gate.State == state.GateWaiting && lead.Office(l).Refuses(gate.ID, gate.Term) {
		gate.Execution = state.Execution{State: state.GateRefused, Detail: state.StaleLead}
	}
	return Gate{gate, protocol.Hash(gate.Statement(l.Fleet.Topic(), ""))}
}

// GatedRun is for the lead. It only asks: the outcome comes in a later wake.
func (s *Session) GatedRun(in GatedRunInput) (Gate, error) {
	author, l, err := s.asLead()
	if err != nil {
		return Gate{}, err
	}
	machine, err := lead.Machine(l, in.On)
	if err != nil {
		return Gate{}, err
	}
	if in.Order, err = orderFor(l, in.Order); err != nil {
		return Gate{}, err
	}
	if repo, err := repos.Find(l.Home(), lead.Office(l).Repo); in.Dir == "" && err == nil && machine.Device == lead.Office(l).Host {
		in.Dir = repo.Path
	}
	if in.Dir = cmp.Or(in.Dir, "~"); !isRooted(in.Dir) {
		return Gate{}, errors.New("the directory must be absolute, or start with ~/")
	}
	gate, err := lead.AskToRun(l, state.Command{
		Line: in.Command, Dir: in.Dir, Host: machine.Device, Machine: machine.Name, Class: in.Class, Reason: in.Reason,
		Secrets: in.Secrets, SecretFiles: in.SecretFiles, Order: in.Order, Term: author.Term,
	})
	if err != nil {
		return Gate{}, err
	}
	return gateRow(l, gate), nil
}

// Gates lists the gated commands that are open and the latest that ended, oldest first.
func (s *Session) Gates() (rows []Gate, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	for _, gate := range state.EachSubject(l.Entries(state.GatePrefix), state.GateOf) {
		rows = append(rows, gateRow(l, gate))
	}
	slices.SortStableFunc(rows, func(a, b Gate) int { return cmp.Compare(a.Created, b.Created) })
	return orEmpty(rows), nil
}

// isRooted judges a directory for another machine, whose system may not be ours.
func isRooted(dir string) bool {
	onDrive := strings.IndexAny(dir, `/\`) == len("C:") && dir[1] == ':'
	return path.IsAbs(dir) || dir == "~" || strings.HasPrefix(dir, "~/") || onDrive
}
