package runner

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/refresh"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/view"
)

// carryOut starts an effect. Whatever is slow goes on in a helper, which
// answers with an event.
func (a *actor) carryOut(ctx context.Context, e effect) {
	r, task := a.run, a.task
	tell := func(what any) {
		select {
		case a.events <- event{task.Attempt, what}:
		case <-ctx.Done():
		}
	}
	switch e := e.(type) {
	case launch:
		a.run = a.launch(ctx, tell)
	case halt:
		r.cancel()
	case send:
		a.send(e)
	case recall:
		a.helpers.Go(func() {
			ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
			defer cancel()
			ok, err := r.tool.Withdraw(ctx, e.message)
			if ok = ok && err == nil; ok {
				a.transcript.write("node", "that steer was taken back before the agent saw it")
			}
			tell(recalled{e.request, ok})
		})
	case answer:
		verdict := "no "
		if e.Allow {
			verdict = "yes "
		}
		a.transcript.write("answer", verdict+e.Text)
		a.warn("cannot pass on an answer", r.answer(e))
	case mailTaken:
		a.noteMailShown()
	case refreshBase:
		a.helpers.Go(func() { r.site.tryToRefreshBase(ctx) })
	case pushAgain:
		a.pushAgain(ctx, task, tell)
	case cleanUp:
		a.helpers.Go(func() { tell(cleaned{e.request.ID, a.cleanUp(ctx, task, e.request.Allow)}) })
	}
}

func (a *actor) send(e send) {
	telling := tasks.Telling{Attempt: a.task.Attempt, As: tasks.AsMessage}
	var texts, shown []string
	for _, part := range a.withWakes(a.withMail(e.parts)) {
		if part.prompt == prefacePart { // not for the transcript, whose tail is in the fleet's folder
			texts, telling.Prompts = append(texts, a.run.preface.Texts...), append(telling.Prompts, a.run.preface.Prompts...)
			continue
		}
		values := prompts.Values{
			"machine": home.Machine(), "base": a.run.site.repo.Base, "tmpdir": a.run.site.temp(),
			"cores": strconv.Itoa(cores()), "share": strconv.Itoa(a.run.share),
		}
		maps.Copy(a.run.grantValues(values), part.values)
		if part.prompt == "memory.refresh" {
			values["chat"] = refresh.Chat(a.ledger, a.task.Spawn.Prompt)
		}
		// The transcript is what a handoff replays, so it holds no replay itself.
		shown = append(shown, a.run.words.Render(part.prompt, values))
		if part.prompt == "task.handoff" {
			values["replay"] = view.Quoted(a.transcript.replay())
			shown[len(shown)-1] = "(a new conversation, with a replay of the above)"
		}
		texts, telling.Prompts = append(texts, a.run.words.Render(part.prompt, values)), append(telling.Prompts, part.prompt)
	}
	telling.Text = strings.Join(texts, "\n\n")
	a.transcript.write("input", strings.Join(shown, "\n\n"))
	if err := a.run.tool.Send(harness.Message{ID: e.id, Text: telling.Text, Now: e.now}); err != nil && !errors.Is(err, harness.ErrExited) {
		a.warn("its tool takes no input", err)
		a.run.cancel()
	}
	a.noteTold(telling)
}
