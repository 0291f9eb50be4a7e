package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
)

// A taskRig is two paired nodes. The second hosts stand-in agents.
type taskRig struct {
	*rig
	desk, host *scratch.Machine
	// arrivals gets the time at which each message reaches an agent's harness.
	arrivals chan time.Time
}

func (b *bench) newTaskRig() *taskRig {
	r := &taskRig{rig: b.newRig(2), arrivals: make(chan time.Time, 1000)}
	r.desk, r.host = r.machines[0], r.machines[1]
	must(r.host.Run("config", "set", "agents.max", "50"))
	lines, sent := io.Pipe()
	must(standin.Up(r.host, sent, os.Stderr))
	go func() {
		for scanner := bufio.NewScanner(lines); scanner.Scan(); {
			var nanos int64
			must(fmt.Sscan(scanner.Text(), &nanos))
			r.arrivals <- time.Unix(0, nanos)
		}
	}()
	r.pair()
	must(r.host.Run("repo", "add", newRepo(r.host, 1), "--unconfined"))
	return r
}

// newRepo makes the repository shop, with so many files.
func newRepo(m *scratch.Machine, files int) string {
	dir := filepath.Join(m.Dir, "shop")
	check(os.Mkdir(dir, 0o755))
	for i := range files {
		check(os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".txt")), []byte(fmt.Sprintln(i, body)), 0o644))
	}
	cmd := exec.Command("sh", "-c", "git init -q -b main && git add . && git -c user.name=bench -c user.email=bench@example.com commit -qm first && git gc -q")
	cmd.Dir, cmd.Env = dir, m.Env
	check(cmd.Run())
	return dir
}

// occupy starts writers that stay in a tool call, and returns when all are.
func (r *taskRig) occupy(from, to int) {
	for i := from; i < to; i++ {
		must(r.desk.Run("spawn", fmt.Sprint("open-", i), "--repo", "shop", "--prompt", body+"\n@call who {}\n@gate never"))
		<-r.arrivals
	}
	until(func() bool {
		var tasks []ops.Task
		check(r.desk.JSON(&tasks, "tasks"))
		return len(slices.DeleteFunc(tasks, func(t ops.Task) bool { return t.State != state.Running || t.Tokens == 0 })) == to
	})
}

// steer times a steer from the start of the command to the harness's input.
func (r *taskRig) steer(open int) trial {
	turn := 0
	return func() time.Duration {
		turn++
		cmd := r.desk.Command("steer", fmt.Sprint("open-", turn%open), "@say noted\n@gate never", "--now", "--wait")
		start := time.Now()
		check(cmd.Run())
		time.Sleep(20 * time.Millisecond) // people do not steer in the same instant as the last receipt
		return (<-r.arrivals).Sub(start)
	}
}

func (b *bench) tasks() {
	r := b.newTaskRig()
	defer r.close()
	r.occupy(0, 30)
	r.addHistory()
	flushDisk()
	time.Sleep(2 * time.Second) // for the last posts to be made

	listing := race(b.runs, repeat(func() *exec.Cmd { return r.desk.Command("tasks") }), b.emptyProgram())
	r.occupy(30, 50)
	memory := residentMB(r.host.Home.ReadStatus().PID)
	steers := race(b.runs/2, r.steer(50))[0]

	table("Supervised agents, across two nodes, with 10,000 closed tasks", "Case", "Result", "Target")
	row("`tasks`, 30 open", fmt.Sprintf("%s, %s times an empty Go program", ms(listing[0].median()), ratio(listing[0].median(), listing[1].median())), "4 times")
	row("`steer` to the harness's input, 50 open", fmt.Sprintf("median %s, 95th percentile %s", ms(steers.median()), ms(steers.quantile(0.95))), "median 25 ms")
	row("The node's memory, 50 stand-in agents at once", fmt.Sprintf("%.0f MB", memory), "150 MB")
}

// addHistory gives the fleet closed tasks, of which the latest really run.
func (r *taskRig) addHistory() {
	const closed, inView = 10000, 20
	for i := range inView {
		must(r.desk.Run("spawn", fmt.Sprint("recent-", i), "--repo", "shop", "--kind", "read", "--prompt", body+"\n@say "+body))
		<-r.arrivals
		must(r.desk.Run("wait", fmt.Sprint("recent-", i)))
	}
	fleet := must(fleetfs.Open(r.host.Path(topic)))
	defer fleet.Close()
	check(aged.ClosedTasks(fleet, string(r.host.Home), closed-inView))
	for _, m := range r.machines {
		until(func() bool {
			time.Sleep(200 * time.Millisecond)
			return hasAccepted(m, r.host)
		})
	}
}

// hasAccepted reports whether a machine's node keeps every pack of records that another has.
func hasAccepted(m, other *scratch.Machine) bool {
	kept, _ := os.ReadDir(m.Home.Path("ledger", topic, "packs"))
	return len(kept) >= len(must(filepath.Glob(other.Path(topic+"/records/packs/*.pack"))))
}
