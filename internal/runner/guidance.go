package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/preface"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/refresh"
	"github.com/fleetfs/fleet/internal/skills"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/vault"
)

// prefacePart stands, among the parts of a first message, for the person's
// instructions, memory and skills.
const prefacePart = "(preface)"

// pinnedFile holds the prompts with which a task's conversation began.
const pinnedFile = "prompts.json"

// chooseWords fixes what this run will be told.
func (r *run) chooseWords(ctx context.Context, spec *harness.Spec) (err error) {
	a := r.actor
	r.awaitGuidance(ctx)
	if r.words, err = r.pinnedPrompts(); err != nil {
		return err
	}
	reader := readerOf(r.task.Spawn.Job)
	reader.Tool, reader.Checkout = r.task.Tool, spec.Dir
	r.preface, err = preface.Build(a.ledger, r.words, reader)
	// A skill's files can arrive after its record.
	for tries := 0; errors.Is(err, skills.ErrIncomplete) && tries < 30 && pace.Sleep(ctx, 100*time.Millisecond); tries++ {
		r.preface, err = preface.Build(a.ledger, r.words, reader)
	}
	if err != nil {
		a.transcript.write("node", err.Error())
	}
	spec.Readable = []string{skills.Dir(a.ledger)}
	if r.task.Spawn.Role.Leads() { // for attachments and long mail
		spec.Readable = append(spec.Readable, a.ledger.Fleet.Dir())
	}
	if spec.Confine == nil {
		return nil
	}
	// The records of other fleets hold their memory.
	root := filepath.Dir(a.ledger.Fleet.Dir())
	topics, err := fleetfs.Topics(root)
	for _, topic := range topics {
		if topic != a.ledger.Fleet.Topic() {
			spec.Confine = spec.Confine.Hiding(filepath.Join(root, topic))
		}
	}
	spec.Confine = spec.Confine.Reading(skills.Dir(a.ledger))
	return errors.Join(err, os.MkdirAll(skills.Dir(a.ledger), 0o700))
}

func readerOf(job state.Job) preface.Reader {
	refreshes := job.Role == state.RefreshRole
	return preface.Reader{
		Memory: job.Kind == state.Write || job.Role.Leads() || refreshes,
		Skills: !refreshes && job.Role != state.StandingRole,
	}
}

// instructions returns what is added to the tool's system prompt. A lead's duty to
// remember is there, where no compaction of its conversation can lose it.
func (r *run) instructions() tasks.Telling {
	telling := tasks.Telling{Attempt: r.task.Attempt, As: tasks.AsInstructions, Prompts: []string{roleOf(r.task).instructions}}
	if r.task.Spawn.Role.Leads() {
		telling.Prompts = append(telling.Prompts, "memory.keep")
	}
	if len(r.otherRepos) > 0 {
		telling.Prompts = append(telling.Prompts, "standing.repositories")
	}
	for _, id := range telling.Prompts {
		text := r.words.Render(id, r.grantValues(prompts.Values{
			"name": r.actor.name, "fleet": r.actor.ledger.Fleet.Topic(), "paths": strings.Join(r.otherRepos, "\n"),
		}))
		telling.Text = strings.TrimSpace(telling.Text + "\n\n" + text)
	}
	return telling
}

// keeper lets this run change memory for as long as that is its job.
func (r *run) keeper(store *memory.Store) error {
	l, job := r.actor.ledger, r.task.Spawn.Job
	store.Secrets = vault.Secrets(l, r.actor.home)
	if r.grant != nil { // its tools open no memory but its own
		return nil
	} else if job.Role == state.RefreshRole {
		store.By = string(job.Role)
		return refresh.Terms(l, job.Prompt, store)
	}
	if office := lead.Office(l); !job.Role.Leads() || !office.Held() || office.Conversation() != r.task.Spawn.Conversation {
		return errors.New("only the fleet's present lead keeps its memory")
	}
	store.By = state.Lead
	return nil
}

// awaitGuidance waits for the edits and the memory that the task's author had,
// which sync may bring a little after the spawn.
func (r *run) awaitGuidance(ctx context.Context) {
	const patience, pause = 10 * time.Second, 10 * time.Millisecond
	if r.task.Session != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for !r.actor.ledger.HasGuidance(strings.Fields(r.task.Spawn.Guidance)) {
		if !pace.Sleep(ctx, pause) {
			r.actor.transcript.write("node", "it starts without a change to prompts, memory or skills, which has not arrived")
			return
		}
	}
}

// pinnedPrompts keeps a conversation on the prompts that it began with, even in
// a later process.
func (r *run) pinnedPrompts() (set prompts.Set, err error) {
	path := r.actor.files.Path(pinnedFile)
	if r.task.Session != "" && durable.ReadJSON(path, &set) == nil {
		return set, nil
	}
	if set, err = prompts.Load(r.actor.ledger); err != nil {
		return set, err
	}
	return set, durable.WriteJSON(path, set)
}

// render fills in a text that belongs to no run.
func (a *actor) render(id string, values prompts.Values) string {
	set, err := prompts.Load(a.ledger)
	a.warn("cannot read the edits to prompts", err)
	return set.Render(id, values)
}
