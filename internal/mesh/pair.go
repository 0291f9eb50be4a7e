package mesh

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/pairing"
	"github.com/fleetfs/fleet/internal/syncer"
)

func (m *Mesh) pair(ctx context.Context, request control.PairRequest, progress func(string)) (control.Paired, error) {
	code, err := pairing.ParseCode(request.Code)
	if err != nil {
		return control.Paired{}, err
	}
	inviter := syncer.DeviceFromBytes(code.Device)
	progress("connecting to " + strings.Join(code.Addresses, ", "))
	topics, _ := fleetfs.Topics(m.root)
	ours := m.agentsIn(topics)
	welcome, err := m.join(ctx, inviter, code, request)
	if err != nil {
		return control.Paired{}, err
	}
	fleets, err := m.awaitFleets(ctx, inviter, welcome, code.Fleet, request.Timeout, progress)
	defer m.lock()()
	m.reconcile()
	m.writeStatus()
	clashes := slices.DeleteFunc(ours, func(agent pairing.Agent) bool {
		return !slices.ContainsFunc(welcome.Agents, func(other pairing.Agent) bool {
			return other.Fleet == agent.Fleet && other.Name == agent.Name && other.Joined != agent.Joined
		})
	})
	return control.Paired{Clashes: clashes, Name: welcome.Name, Device: inviter, Guest: code.Fleet != "", Fleets: fleets}, err
}

// join applies to the inviter, and pins it if it says yes.
func (m *Mesh) join(ctx context.Context, inviter string, code pairing.Code, request control.PairRequest) (welcome pairing.Welcome, err error) {
	m.pairing.Lock()
	defer m.pairing.Unlock()
	application, err := m.visit(inviter, code, request)
	if err != nil {
		return welcome, err
	}
	answer, err := m.engine.Ask(ctx, inviter, application, request.Timeout)

	defer m.lock()()
	defer m.reconcile()
	defer delete(m.visitors, inviter)
	m.greeting = ""
	switch {
	case errors.Is(err, syncer.ErrHungUp):
		return welcome, errBadCode
	case errors.Is(err, syncer.ErrUnreachable):
		return welcome, m.unreachable(code)
	case err != nil || json.Unmarshal(answer, &welcome) != nil:
		return welcome, errors.Join(errors.New("the other machine gave no answer: try again"), err)
	case welcome.Refusal != "":
		return welcome, fmt.Errorf("the other machine refuses: %s", welcome.Refusal)
	}
	// Pairing asks for every fleet, even one that was deleted here.
	if !m.survey.closed {
		m.memory.Had = slices.DeleteFunc(m.memory.Had, func(topic string) bool { return slices.Contains(welcome.Fleets, topic) })
	}
	return welcome, m.pin(inviter, welcome.Introduction, code.Fleet, func() error { return nil })
}

// visit has the engine dial the inviter, and returns what to say to it.
func (m *Mesh) visit(inviter string, code pairing.Code, request control.PairRequest) ([]byte, error) {
	defer m.lock()()
	m.reconcile()
	if inviter == m.roster.Self.Device {
		return nil, errors.New("this machine made that code: run `fleet pair` with it on the other one")
	}
	if err := errors.Join(m.engine.Err(), m.checkGuestFleet(inviter, code.Fleet, request.Merge)); err != nil {
		return nil, err
	}
	m.greeting = code.Secret.Proof(m.roster.Self.Device, code.Fleet)
	m.visitors[inviter] = visitor{addresses: code.Addresses, until: time.Now().Add(request.Timeout + time.Hour)}
	m.reconcile()
	return json.Marshal(pairing.Application{Introduction: m.introduction(code.Fleet), Proof: m.greeting})
}

func (m *Mesh) unreachable(code pairing.Code) error {
	hint := "check that its node is up and that no firewall is in the way; across the internet, run `fleet up --internet` on both and make a new code"
	if code.Internet && !m.network.internet {
		hint = "it can also be found on the internet: run `fleet up --internet` here, and try again"
	}
	return fmt.Errorf("cannot reach the other machine at %s, or its code has been used: %s", strings.Join(code.Addresses, ", "), hint)
}
