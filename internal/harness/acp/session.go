package acp

import (
	"cmp"
	"context"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/suggest"
)

func (r *run) openSession(ctx context.Context, can sdk.AgentCapabilities) ([]sdk.SessionConfigOption, error) {
	servers := []sdk.McpServer{}
	for _, s := range r.spec.Servers {
		server := &sdk.McpServerStdio{Name: s.Name, Command: s.Command, Args: append([]string{}, s.Args...), Env: []sdk.EnvVariable{}}
		for name, value := range s.Env {
			server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: value})
		}
		servers = append(servers, sdk.McpServer{Stdio: server})
	}
	r.session = sdk.SessionId(r.spec.Resume)
	switch {
	case r.spec.Resume == "":
		opened, err := r.agent.NewSession(ctx, sdk.NewSessionRequest{Cwd: r.spec.Dir, McpServers: servers})
		r.session, r.instructions = opened.SessionId, r.spec.Instructions
		return opened.ConfigOptions, err
	case can.SessionCapabilities.Resume != nil:
		opened, err := r.agent.ResumeSession(ctx, sdk.ResumeSessionRequest{SessionId: r.session, Cwd: r.spec.Dir, McpServers: servers})
		return opened.ConfigOptions, err
	case can.LoadSession:
		opened, err := r.agent.LoadSession(ctx, sdk.LoadSessionRequest{SessionId: r.session, Cwd: r.spec.Dir, McpServers: servers})
		return opened.ConfigOptions, err
	}
	return nil, harness.Failf(harness.CannotResume, "this agent cannot resume a conversation")
}

// choose sets an option, and returns the options as they then stand.
func (r *run) choose(ctx context.Context, options []sdk.SessionConfigOption, category sdk.SessionConfigOptionCategory, value string) ([]sdk.SessionConfigOption, error) {
	if value == "" {
		return options, nil
	}
	id, values := choices(options, category)
	if id == "" {
		return nil, harness.Failf(harness.Unusable, "this agent offers no choice of %s: name none, and choose it in the agent's own settings or command", category)
	} else if !slices.Contains(values, value) {
		return nil, harness.Failf(harness.Unusable, "unknown %s %.60q: %s", category, value, suggest.Among(value, values))
	}
	set, err := r.agent.SetSessionConfigOption(ctx, sdk.SetSessionConfigOptionRequest{
		ValueId: &sdk.SetSessionConfigOptionValueId{SessionId: r.session, ConfigId: id, Value: sdk.SessionConfigValueId(value)}})
	return set.ConfigOptions, err
}

func choices(options []sdk.SessionConfigOption, category sdk.SessionConfigOptionCategory) (id sdk.SessionConfigId, values []string) {
	for _, option := range options {
		s := option.Select
		// A category is optional, and an agent that gives none uses its name as the id.
		if s == nil || *cmp.Or(s.Category, new(sdk.SessionConfigOptionCategory(s.Id))) != category {
			continue
		}
		var all []sdk.SessionConfigSelectOption
		if s.Options.Ungrouped != nil {
			all = *s.Options.Ungrouped
		} else if s.Options.Grouped != nil {
			for _, group := range *s.Options.Grouped {
				all = append(all, group.Options...)
			}
		}
		for _, choice := range all {
			values = append(values, string(choice.Value))
		}
		return s.Id, values
	}
	return "", nil
}
