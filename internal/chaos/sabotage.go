package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/chaos/audit"
	"github.com/fleetfs/fleet/internal/chaos/cast"
	"github.com/fleetfs/fleet/internal/chaos/diary"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// A wrong breaks one promise in a run that kept them all, as a fault of fleet's
// would. The checker must then name it, and must not have before.
type wrong struct {
	promise, saying string
	do              func(*world)
}

var wrongs = []wrong{
	{audit.SameState, "differ in agents/m00.yml", func(w *world) {
		check(os.WriteFile(w.machines[1].Path(topic+"/agents/m00.yml"), []byte("name: m00\n"), 0o600))
	}},
	{audit.NoConflict, "m00--plan.sync-conflict-", func(w *world) {
		check(os.WriteFile(w.machines[1].Path(topic+"/context/m00--plan.sync-conflict-20270101-000000-AAAAAAA.md"), nil, 0o600))
	}},
	{audit.NoneLost, "has 0 copies", func(w *world) {
		for _, m := range w.machines {
			check(errors.Join(os.RemoveAll(m.Path(topic+"/inbox/m01/done")), os.RemoveAll(m.Path(topic+"/archive/m01"))))
		}
	}},
	{audit.NoneRepeated, "after it had handled it", func(w *world) {
		check(os.RemoveAll(w.machines[0].Path(topic + "/archive/m00"))) // a pack may hold it too
		handled := must(filepath.Glob(w.machines[0].Path(topic + "/inbox/m00/done/*.md")))[0]
		check(os.Rename(handled, w.machines[0].Path(topic+"/inbox/m00/"+filepath.Base(handled))))
		cmd := w.mailerCommand(0)
		check(w.machines[0].Start(cmd))
		w.await("the mailer to handle it again", func() []string {
			if _, err := os.Stat(handled); err != nil {
				return []string{err.Error()}
			}
			return nil
		})
		check(cmd.Process.Kill())
		_ = cmd.Wait()
	}},
	{audit.OneEnding, "its agent was never told it", func(w *world) {
		w.forge("acknowledged", "steer-t999-0")
	}},
	{audit.OneEnding, "is withdrawn, but its agent was told it", func(w *world) {
		w.forge("withdrawn", "steer-t999-1")
		w.diary.Write(diary.Note{Event: diary.Heard, Who: "t999", What: "steer-t999-1"})
	}},
	{audit.OneEnding, "has the endings [", func(w *world) {
		w.forge("expired", "steer-t999-2")
		w.forge("failed", "steer-t999-2")
	}},
	{audit.ApprovedOnce, "ran again", func(w *world) {
		w.diary.Write(diary.Note{Event: diary.Approving, What: "twice"})
		w.record("twice", "kind: command", `command: "chaos gated twice"`, "machine: "+w.machines[0].Name)
		for range 2 {
			cmd := exec.Command(w.path("bin", "chaos"), "gated", "twice")
			check(w.machines[0].Start(cmd))
			check(cmd.Wait())
		}
	}},
	{audit.OnlyTested, "never passed the check", func(w *world) {
		w.shell(`cd first; git pull -q ../shop.git main; echo one > new.` + cast.Broken + `; git add .
			git commit -qm New -m 'Fleet-Change: 1234'; git push -q ../shop.git main`)
	}},
	{audit.LandedOnce, "1234 landed as", func(w *world) {
		w.shell(`cd first; echo one >> new.` + cast.Broken + `; git commit -qam New -m 'Fleet-Change: 1234'; git push -q ../shop.git main`)
	}},
	{audit.LandedOnce, "neither landed nor judged", func(w *world) {
		w.record("stranded", "kind: progress", "task: t999", "seq: 1", "state: done", "result: ready", "head: 5678", "attempt: last")
		w.record("ready", "kind: statement", "task: t999", "result: ready", "attempt: last")
	}},
	{audit.NothingLeftOver, "still runs sleep 600", func(w *world) {
		check(w.machines[0].Start(exec.Command("sleep", "600")))
		w.await("it to show", func() []string {
			if !slices.ContainsFunc(stage.Processes(), func(p stage.Process) bool { return p.Is("sleep") }) {
				return []string{"sleep"}
			}
			return nil
		})
	}},
	{audit.NoCrash, "goroutine 1", func(w *world) {
		check(os.WriteFile(w.machines[0].Home.Path("logs", "fleetd.stderr"), []byte("panic: on purpose\n\ngoroutine 1 [running]:\n"), 0o600))
	}},
}

// forge records a steer with an ending and a report.
func (w *world) forge(ending, word string) {
	w.record(word, "kind: request", "verb: steer", "id: "+word, "text: "+word)
	w.record(word+ending, "kind: progress",
		fmt.Sprintf("receipts: %q", fmt.Sprintf(`[{"for":%q,"state":%q}]`, word, ending)), fmt.Sprintf("reports: %q", fmt.Sprintf(`[{"for":[%q]}]`, word)))
}

func (w *world) record(name string, lines ...string) {
	check(os.WriteFile(w.machines[0].Path(topic+"/records/signed/"+name+".yml"), []byte(strings.Join(lines, "\n")), 0o600))
}

// sabotage does each wrong in turn, once the nodes have stopped and cannot mend it.
func (w *world) sabotage(e *audit.Evidence) (err error) {
	judge := func() map[string]string {
		e.Processes = leftovers(false)
		found := map[string]string{}
		for _, verdict := range e.Judge() {
			found[verdict.Promise] = strings.Join(verdict.Breaches, "\n")
		}
		return found
	}
	fmt.Println("\nBroken on purpose")
	before := judge()
	untried := maps.Clone(before)
	for _, wrong := range wrongs {
		wrong.do(w)
		after := judge()
		if strings.Contains(before[wrong.promise], wrong.saying) || !strings.Contains(after[wrong.promise], wrong.saying) {
			err = errors.Join(err, fmt.Errorf("the checker missed this breach of %q: %s", wrong.promise, wrong.saying))
		} else {
			fmt.Printf("caught %s: ...%s...\n", wrong.promise, wrong.saying)
		}
		before = after
		delete(untried, wrong.promise)
	}
	for promise := range untried {
		err = errors.Join(err, fmt.Errorf("nothing tries to break %q", promise))
	}
	return err
}
