package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// A scenario is one row of a table, for any mailer.
type scenario struct {
	name   string
	agents int
	slow   bool // run a tenth as often
	setUp  func(mailer) trial
}

func everydayScenarios() []scenario {
	return []scenario{
		{name: "Send", agents: 10, setUp: func(m mailer) trial {
			return func() time.Duration {
				defer emptyInbox(m)
				return timed(m.send("rx"))
			}
		}},
		{name: "Start of send to exit of the watcher", agents: 10, setUp: wake},
		{name: "Inbox of 10", agents: 10, setUp: listing(10, 0)},
		{name: "Who of 10", agents: 10, setUp: func(m mailer) trial { return repeat(m.who) }},
		{name: "Done", agents: 10, setUp: func(m mailer) trial {
			return func() time.Duration {
				id := m.fill(1)[0]
				flushDisk()
				return timed(m.done(id))
			}
		}},
	}
}

func largeScenarios() []scenario {
	return []scenario{
		{name: "Send to 100", agents: 101, slow: true, setUp: func(m mailer) trial {
			return repeat(func() *exec.Cmd { return m.send(agentNames(101)[1:]...) })
		}},
		{name: "Who of 200", agents: 200, slow: true, setUp: func(m mailer) trial { return repeat(m.who) }},
		{name: "Inbox of 10,000, the first 50", agents: 2, slow: true, setUp: listing(10_000, 50)},
		{name: "Inbox of 10,000, all", agents: 2, slow: true, setUp: listing(10_000, 0)},
	}
}

func (b *bench) mail() {
	table("Mail", "Median", "Empty program", "fleet", "AMQ", "fleet / AMQ", "The same, above the empty program", "p99, fleet", "p99, AMQ")
	for _, scenario := range append(everydayScenarios(), largeScenarios()...) {
		trials := []trial{b.emptyProgram(), scenario.setUp(b.newFleet(scenario.agents)), nil}
		if b.amq != "" {
			trials[2] = scenario.setUp(b.newAMQ(scenario.agents))
		}
		flushDisk()
		samples := race(b.runsOf(scenario), trials...)
		empty, ours, theirs := samples[0].median(), samples[1].median(), samples[2].median()
		row(scenario.name, ms(empty), ms(ours), ms(theirs), ratio(ours, theirs), ratio(ours-empty, theirs-empty), ms(samples[1].quantile(0.99)), ms(samples[2].quantile(0.99)))
	}
	if runtime.GOOS == "linux" {
		b.waitingWatch()
	}
}

func (b *bench) runsOf(s scenario) int {
	if s.slow {
		return max(3, b.runs/10)
	}
	return b.runs
}

func listing(unread, limit int) func(mailer) trial {
	return func(m mailer) trial {
		m.fill(unread)
		return repeat(func() *exec.Cmd { return m.inbox(limit) })
	}
}

func wake(m mailer) trial {
	const settle = 40 * time.Millisecond // neither watcher says when it is ready
	return func() time.Duration {
		defer emptyInbox(m)
		watcher, sender := m.watch(), m.send("rx")
		check(watcher.Start())
		time.Sleep(settle)
		start := time.Now()
		check(sender.Start())
		check(watcher.Wait())
		took := time.Since(start)
		check(sender.Wait())
		return took
	}
}

func emptyInbox(m mailer) {
	for _, path := range must(filepath.Glob(filepath.Join(m.unreadDir(), "*.md"))) {
		check(os.Remove(path))
	}
}

// flushDisk keeps a set-up's writes out of the next command's fsync.
func flushDisk() { _ = exec.Command("sync").Run() }

func (b *bench) waitingWatch() { waiting("watch", b.newFleet(10).watch()) }

// waiting reports what a command costs while nothing happens.
func waiting(name string, watcher *exec.Cmd) {
	const settle, span = 2 * time.Second, 20 * time.Second
	check(watcher.Start())
	defer func() { _, _ = watcher.Process.Kill(), watcher.Wait() }()
	time.Sleep(settle)
	before := processorTime(watcher.Process.Pid)
	time.Sleep(span)
	used := processorTime(watcher.Process.Pid) - before
	fmt.Printf("\nA waiting %s holds %.1f MB, and used %.4f%% of a core over %v.\n", name, residentMB(watcher.Process.Pid), 100*used.Seconds()/span.Seconds(), span)
}

// processorTime adds up a Linux process's threads, to the nanosecond.
func processorTime(pid int) (total time.Duration) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var running time.Duration
		data, _ := os.ReadFile(path) // a thread may have ended
		_, _ = fmt.Sscan(string(data), &running)
		total += running
	}
	return total
}

// residentMB returns a Linux process's resident memory.
func residentMB(pid int) float64 {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))), "VmRSS:")
	var kibibytes float64
	must(fmt.Sscan(rest, &kibibytes))
	return kibibytes * 1024 / 1e6
}
