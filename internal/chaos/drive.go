package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/audit"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// drive is a whole run, inside its namespaces.
func drive(dir string) {
	w := &world{plan: plans[*planName], dir: dir}
	if *span > 0 {
		w.plan = w.over(*span)
	}
	lastWords = sync.OnceFunc(w.keepEvidence)
	w.build()
	say("plan %s, seed %d: %d machines are paired", *planName, *seed, len(w.machines))

	var stopMailers []func()
	for number := range w.mailers {
		stopMailers = append(stopMailers, background(func(ctx context.Context) { w.keepMailer(ctx, number) }))
	}
	leave := background(w.attend)
	var rising []string
	if w.rounds > 0 {
		w.setClocksApart()
		w.work()
	} else {
		stop := background(func(ctx context.Context) { rising = w.measure(ctx) })
		w.work()
		stop()
	}
	say("the work is handed in, and the faults are over")
	w.await("the work to end", func() []string { return append(w.unfinished(), w.evidence().Unread()...) })
	leave()
	for _, stop := range stopMailers {
		stop()
	}
	say("the work has ended")

	evidence := w.closeDown()
	verdicts := evidence.Judge()
	if w.rounds == 0 {
		verdicts = append(verdicts, audit.Verdict{Promise: "nothing piles up in a node", Breaches: rising})
	}
	check(w.report(evidence, verdicts))
	if *sabotage {
		check(w.sabotage(evidence))
	}
}

// background runs a job until the result is called, which waits for it.
func background(job func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { job(ctx) })
	return func() { cancel(); running.Wait() }
}

func (w *world) setClocksApart() {
	for i, m := range w.machines {
		check(m.SetClock(time.Duration([]int{0, 3, -2, 5, -4}[i]) * time.Hour))
	}
}

func (w *world) evidence() *audit.Evidence {
	e := &audit.Evidence{Diary: w.diary, Remote: w.remote()}
	for _, m := range w.machines {
		e.Machines = append(e.Machines, audit.Machine{Name: m.Name, Fleet: m.Path(topic), Home: string(m.Home)})
	}
	return e
}

// closeDown ends the day as a person would, and gathers what only live nodes can
// show. Whatever does not come to rest in time is left for the checker to find.
func (w *world) closeDown() *audit.Evidence {
	for _, p := range stage.Processes() {
		if p.Is("fleet", "watch") { // a killed mailer's
			p.Kill()
		}
	}
	first := w.machines[0]
	must(first.Run("lead", "stop"))
	e := w.evidence()
	w.wait(func() (left []string) {
		tasks, _ := list(first, "tasks")
		for _, task := range tasks {
			if task.State == "idle" {
				_, _ = first.Run("stop", task.Name)
			}
		}
		left = w.unfinished()
		for i, m := range w.machines {
			e.Machines[i].Says = testimony(m)
		}
		e.Processes = leftovers(true)
		return append(append(left, e.Differences()...), e.Processes...)
	})
	for _, m := range w.machines {
		must(m.Run("down"))
	}
	if len(e.Processes) == 0 {
		e.Processes = w.wait(func() []string { return leftovers(false) })
	}
	return e
}

// testimony is what a machine's commands say of the state.
func testimony(m *stage.Machine) map[string]string {
	says := map[string]string{}
	for _, command := range []string{"tasks", "steers", "tasks --reports", "train"} {
		says[command], _ = m.Run(strings.Fields(command + " --all --json")...)
	}
	says["search"], _ = m.Run("search", "m00-1", "--json")
	return says
}

// leftovers lists the processes that should have ended.
func leftovers(nodesRun bool) (left []string) {
	for _, p := range stage.Processes() {
		own := p.PID == 1 || p.PID == os.Getpid() || p.Machine == "" && (p.Is("git", "daemon") || p.Is("git-daemon"))
		if !own && (!nodesRun || !p.Is("fleetd", "run")) {
			left = append(left, fmt.Sprintf("%s still runs %.200s", p.Machine, strings.Join(p.Args, " ")))
		}
	}
	return left
}

// keepEvidence copies the disks, which end with the run.
func (w *world) keepEvidence() {
	if *keep == "" {
		return
	}
	for _, p := range stage.Processes() { // or the files would change under the copy
		if p.Machine != "" {
			p.Freeze()
		}
	}
	err := errors.Join(os.MkdirAll(*keep, 0o700), exec.Command("sh", "-c", `tar -C "$0" --exclude=./bin -cf - . 2>/dev/null | tar -C "$1" -xf -`, w.dir, *keep).Run())
	fmt.Fprintln(os.Stderr, "chaos: the evidence is in", *keep, errors.Unwrap(err))
}
