package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// A trainRun is a queue of changes, each of which adds one file.
type trainRun struct {
	rules          string
	files, changes int
	// named gives some of the changes' files a name that the check looks for.
	named map[int]string
}

const slowCheck = `check: sleep 5; test ! -e bad; test ! -e left -o ! -e right` + "\n"

// train times 16 changes under a check that sleeps for T.
func (b *bench) train() {
	const T, changes = 5 * time.Second, 16
	table("The merge train: 16 changes, a confined check that sleeps for T = 5 s, 4 slots", "Case", "Landed", "Rejected", "Time", "Target")
	report := func(title, target string, wantRejected int, runs ...trainRun) {
		var times []time.Duration
		for _, run := range runs {
			run.files, run.changes = 100, changes
			times = append(times, b.runTrain(run, wantRejected))
		}
		took := fmt.Sprintf("%.2f T", slices.Max(times).Seconds()/T.Seconds())
		if len(times) > 1 {
			took = fmt.Sprintf("%.2f to %s", slices.Min(times).Seconds()/T.Seconds(), took)
		}
		row(title, fmt.Sprint(changes-wantRejected), fmt.Sprint(wantRejected), took, target)
	}
	report("All good", "2 T", 0, trainRun{rules: slowCheck})
	var bad []trainRun
	for place := 0; place < changes; place += max(1, 200/b.runs) {
		bad = append(bad, trainRun{rules: slowCheck, named: map[int]string{place: "bad"}})
	}
	report(fmt.Sprintf("One bad, at each of %d places", len(bad)), "5 T", 1, bad...)
	report("Two that pass alone and fail together", "one rejected", 1, trainRun{rules: slowCheck, named: map[int]string{2: "left", 9: "right"}})
	report("All good, one change at a time (`batch: 1`)", "16 T", 0, trainRun{rules: slowCheck + "batch: 1\n"})
}

// trainLoad times the train's own work, under a check that does nothing.
func (b *bench) trainLoad() {
	const files, changes = 20000, 100
	table("The train's own cost: 100 changes, a repository of 20,000 files, from an empty yard", "Case", "In all", "Each change", "Target")
	for _, c := range [][2]string{{"Default settings", ""}, {"One change at a time", "batch: 1\n"}} {
		took := b.runTrain(trainRun{rules: "check: \"true\"\n" + c[1], files: files, changes: changes}, 0)
		row(c[0], fmt.Sprintf("%.1f s", took.Seconds()), ms(took/changes), "300 ms")
	}
}

// runTrain returns the time from the start of `train add` to the exit of `train
// wait`, and checks on the remote that the right changes landed.
func (b *bench) runTrain(run trainRun, wantRejected int) time.Duration {
	r := b.newRig(1)
	defer os.RemoveAll(r.machines[0].Dir)
	defer r.close()
	m := r.machines[0]
	inGit := func(dir, input string, args ...string) string {
		return must(git.Run(context.Background(), filepath.Join(m.Dir, dir), input, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}, args...))
	}
	history, branches := run.history()
	inGit(".", "", "init", "--quiet", "--bare", "--initial-branch=main", "shop.git")
	inGit("shop.git", history, "fast-import", "--quiet")
	inGit(".", "", "clone", "--quiet", "--no-checkout", "shop.git")
	check(m.Up())
	must(m.Run("repo", "add", "shop"))

	var rows []queue.Row
	began := time.Now()
	must(m.Run(append([]string{"train", "add"}, branches...)...))
	check(m.JSON(&rows, "train", "wait"))
	took := time.Since(began)

	landed := slices.DeleteFunc(rows, func(row queue.Row) bool { return row.State != state.Landed })
	files := strings.Fields(inGit("shop.git", "", "ls-tree", "--name-only", "main"))
	if commits := inGit("shop.git", "", "rev-list", "--count", "main"); len(landed) != run.changes-wantRejected || commits != fmt.Sprint(len(landed)+1) ||
		slices.Contains(files, "bad") || slices.Contains(files, "left") && slices.Contains(files, "right") {
		panic(fmt.Errorf("%d landed, and main has %s commits with %v", len(landed), commits, files))
	}
	return took
}

// history returns the repository as a stream for git fast-import.
func (run trainRun) history() (stream string, branches []string) {
	const filesInFolder = 100
	var out strings.Builder
	commit := func(branch, from string) {
		fmt.Fprintf(&out, "commit refs/heads/%s\ncommitter bench <bench@example.com> 1700000000 +0000\ndata %d\n%[1]s\n%[3]s", branch, len(branch), from)
	}
	file := func(name, text string) { fmt.Fprintf(&out, "M 644 inline %s\ndata %d\n%s\n", name, len(text), text) }
	commit("main", "")
	file(settings.Path, run.rules+"review: false\nslots: 4\n")
	for i := range run.files {
		file(fmt.Sprintf("src/%d/%d.txt", i/filesInFolder, i), fmt.Sprintln(i, body))
	}
	for i := range run.changes {
		branches = append(branches, fmt.Sprint("change-", i))
		commit(branches[i], "from refs/heads/main\n")
		name := run.named[i]
		if name == "" {
			name = fmt.Sprintf("src/%d/new-%[1]d.txt", i)
		}
		file(name, body)
	}
	return out.String(), branches
}
