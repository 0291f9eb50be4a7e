// Package codex drives Codex through its app-server protocol.
package codex

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/launch"
	"github.com/fleetfs/fleet/internal/harness/release"
)

// Harness implements [harness.Harness].
type Harness struct{ launch.Tool }

// Tool is Codex as it is installed by default.
var Tool = launch.Tool{Product: release.Codex, Command: []string{"codex"}}

var configFolder = launch.Folder{
	Variable: "CODEX_HOME", Default: ".codex",
	Own:   []string{"skills"},
	Link:  []string{"*.md", "*.config.toml", "hooks.json", "rules", "prompts", "plugins", "skills/[^.]*"},
	Copy:  []string{"config.toml", ".env"},
	Login: "auth.json",
}

// Probe implements [harness.Harness].
func (h Harness) Probe(ctx context.Context, env []string) (harness.Info, error) {
	var seeding sync.WaitGroup
	defer seeding.Wait()
	seeding.Go(func() { h.makeSeed(ctx, env) })
	return launch.Probe(env, func(spec harness.Spec) (*run, error) { return h.open(ctx, spec, false) }, func(r *run) (harness.Info, error) {
		if provider := r.settings.Provider; provider != "" && provider != "openai" {
			return r.info, nil // the list would be of OpenAI's models
		}
		err := r.listModels(ctx)
		return r.info, err
	})
}

func (r *run) listModels(ctx context.Context) error {
	for page := (listParams{IncludeHidden: true}); ; {
		var list struct {
			NextCursor string
			Data       []struct {
				Model                     string
				SupportedReasoningEfforts []struct{ ReasoningEffort string }
			}
		}
		err := r.call(ctx, "model/list", page, &list)
		for _, model := range list.Data {
			r.info.Models = append(r.info.Models, model.Model)
			for _, effort := range model.SupportedReasoningEfforts {
				r.info.Efforts = append(r.info.Efforts, effort.ReasoningEffort)
			}
		}
		if page.Cursor = list.NextCursor; page.Cursor == "" {
			return err
		}
	}
}

// Start implements [harness.Harness].
func (h Harness) Start(ctx context.Context, spec harness.Spec) (harness.Run, error) {
	r, err := h.open(ctx, spec, true)
	if err != nil {
		return nil, err
	}
	go r.work()
	return r, nil
}

func (h Harness) open(ctx context.Context, spec harness.Spec, withThread bool) (*run, error) {
	process, err := launch.Prepare(h.Tool, spec, h.folder(spec.Env))
	if err != nil {
		return nil, err
	}
	r := newRun(process, spec)
	return r, process.Start(ctx, arguments(spec), func() { launch.ReadLines(process, r.handle) }, func(ctx context.Context) error {
		if err := r.greet(ctx, h.Tool); err != nil || !withThread {
			return err
		}
		return r.openThread(ctx)
	})
}

func (r *run) greet(ctx context.Context, tool launch.Tool) (err error) {
	var server struct{ UserAgent string }
	if err := r.call(ctx, "initialize", hello(r.spec.Fragments), &server); err != nil {
		return err
	}
	r.info.Path = r.Path
	if r.info.Version, err = tool.Supports(server.UserAgent); err != nil {
		return err
	}
	if err := r.Input.Lines(outgoing{Method: "initialized"}); err != nil {
		return err
	}
	read := struct{ Config *settings }{&r.settings}
	if err := r.call(ctx, "config/read", threadParams{Cwd: r.spec.Dir}, &read); err != nil {
		return err
	}
	if enabled := r.settings.Agents.Enabled; enabled == nil || *enabled {
		r.FailForSubagents("agents.enabled")
		return harness.ErrExited
	}
	return nil
}

func (r *run) openThread(ctx context.Context) error {
	method, params := "thread/start", r.threadParams()
	if r.spec.Resume != "" {
		method, params.ThreadID, params.ExcludeTurns = "thread/resume", r.spec.Resume, true
	}
	var opened struct{ Thread struct{ ID string } }
	err := r.call(ctx, method, params, &opened)
	if refusal, ok := errors.AsType[*rpcError](err); ok && r.spec.Resume != "" && !strings.Contains(refusal.Message, "MCP") && !strings.Contains(refusal.Message, "active writer") {
		return harness.Failf(harness.CannotResume, "%s", refusal.Message)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.thread = opened.Thread.ID
	return err
}

// Unpriced implements [harness.Unpriced].
func (Harness) Unpriced() {}
