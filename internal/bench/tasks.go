package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ledger"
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

// addHistory gives the fleet a history. One task really runs, and the others
// are copies of its records, packed as a node packs them.
func (r *taskRig) addHistory() {
	const closed, inView, perPack = 10000, 20, 11
	for i := range inView {
		must(r.desk.Run("spawn", fmt.Sprint("recent-", i), "--repo", "shop", "--kind", "read", "--prompt", body+"\n@say "+body))
		<-r.arrivals
		must(r.desk.Run("wait", fmt.Sprint("recent-", i)))
	}
	fleet := must(fleetfs.Open(r.host.Path(topic)))
	defer fleet.Close()
	l := must(ledger.Open(fleet, string(r.host.Home)))
	model := l.About(state.TaskSubject("recent-0"))
	var packers sync.WaitGroup
	for first := range 4 {
		packers.Go(func() {
			for pack := first; pack*perPack < closed-inView; pack += 4 {
				var copies []state.Entry
				for i := pack * perPack; i < min((pack+1)*perPack, closed-inView); i++ {
					copies = append(copies, renamed(model, fmt.Sprint("closed-", i))...)
				}
				check(l.Import(copies))
			}
		})
	}
	packers.Wait()
	for _, m := range r.machines {
		until(func() bool {
			time.Sleep(200 * time.Millisecond)
			var tasks []ops.Task
			return m.JSON(&tasks, "tasks", "--all") == nil && len(tasks) >= closed+30
		})
	}
}

func renamed(model []state.Entry, name string) (copies []state.Entry) {
	for _, entry := range model {
		entry.Subject, entry.Fields = state.TaskSubject(name), slices.Clone(entry.Fields)
		entry.By = name
		for i := range entry.Fields {
			entry.Fields[i].Value = strings.ReplaceAll(entry.Fields[i].Value, "recent-0", name)
		}
		copies = append(copies, entry)
	}
	return copies
}
