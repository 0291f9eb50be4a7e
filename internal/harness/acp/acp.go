// Package acp drives any agent that speaks the Agent Client Protocol.
package acp

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
)

// Harness implements [harness.Harness].
type Harness struct{ launch.Tool }

// Probe implements [harness.Harness].
func (h Harness) Probe(ctx context.Context, env []string) (harness.Info, error) {
	return launch.Probe(env, func(spec harness.Spec) (*run, error) {
		// The models come only with a session, which must not stay among the user's.
		spec.Env = append(slices.Clone(env), "OPENCODE_DB="+filepath.Join(spec.State, "probe.db"))
		return h.open(ctx, spec)
	}, func(r *run) (harness.Info, error) { return r.info, nil })
}

// Start implements [harness.Harness].
func (h Harness) Start(ctx context.Context, spec harness.Spec) (harness.Run, error) {
	r, err := h.open(ctx, spec)
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (h Harness) open(ctx context.Context, spec harness.Spec) (_ *run, err error) {
	r := &run{spec: spec, openCode: h.Name == OpenCode.Name, handed: map[string]bool{}, tools: map[sdk.ToolCallId]*toolCall{}}
	switch {
	case r.openCode:
		r.Process, err = prepareOpenCode(h.Tool, spec)
	case spec.Abilities != nil || spec.ReadOnly() && spec.Confine == nil:
		err = harness.Failf(harness.Unusable, "nothing here can limit what %s does: use claude-code, codex or opencode for this task", h.Name)
	default:
		r.Process, err = launch.Prepare(h.Tool, spec)
	}
	if err != nil {
		return nil, err
	}
	connected := make(chan struct{})
	return r, r.Start(ctx, nil, func() { r.read(connected) }, func(ctx context.Context) error {
		<-connected
		err := r.greet(ctx, h.Tool)
		if r.gone() {
			<-r.Done()
			return harness.ErrExited
		}
		return err
	})
}

func (r *run) greet(ctx context.Context, tool launch.Tool) error {
	agent, err := r.agent.Initialize(ctx, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "fleet", Version: fleet.Version}})
	if err != nil {
		return err
	}
	if agent.ProtocolVersion != sdk.ProtocolVersionNumber {
		return harness.Failf(harness.Unusable, "%s speaks version %d of ACP, and fleet version %d: update the older of the two", tool.Name, agent.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	r.info.Path = r.Path
	if agent.AgentInfo != nil {
		if r.info.Version, err = tool.Supports(agent.AgentInfo.Version); err != nil {
			return err
		}
	}
	options, err := r.openSession(ctx, agent.AgentCapabilities)
	if refusal, ok := errors.AsType[*sdk.RequestError](err); ok {
		failure := classify(refusal)
		if r.spec.Resume != "" && failure.Cause == harness.ModelError {
			failure.Cause = harness.CannotResume
		}
		return failure
	} else if err != nil {
		return err
	}
	_, r.info.Models = choices(options, sdk.SessionConfigOptionCategoryModel)
	if options, err = r.choose(ctx, options, sdk.SessionConfigOptionCategoryModel, r.spec.Model); err != nil {
		return err
	}
	if id, _ := choices(options, sdk.SessionConfigOptionCategoryThoughtLevel); id != "" {
		_, err = r.choose(ctx, options, sdk.SessionConfigOptionCategoryThoughtLevel, r.spec.Effort)
	}
	return err
}
