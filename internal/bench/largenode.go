package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/protocol"
)

func (b *bench) nodes(stages []*stage) {
	comparison("First start, until it has run a task", onEach(stages, (*stage).start))
	comparison("Pairing a new machine, until it has every file and record", onEach(stages, b.pairWith))
	comparison("A later start, until it has run a task", onEach(stages, func(s *stage) time.Duration {
		check(s.Down())
		return s.start()
	}))
	if runtime.GOOS == "linux" {
		const settle, span = 5 * time.Second, 30 * time.Second
		used := func(s *stage) time.Duration { return processorTime(s.Home.ReadStatus().PID) }
		time.Sleep(settle)
		before := onEach(stages, used)
		time.Sleep(span)
		shares := []string{"Idle, share of a core"}
		for i, after := range onEach(stages, used) {
			shares = append(shares, fmt.Sprintf("%.2f%%", 100*float64(after-before[i])/float64(span)))
		}
		row(append(shares, "", "")...)
		row(slices.Concat([]string{"Idle, memory"}, onEach(stages, func(s *stage) string {
			return fmt.Sprintf("%.0f MB", residentMB(s.Home.ReadStatus().PID))
		}), []string{"", ""})...)
	}
	comparison("The lead's digest", onEach(stages, func(s *stage) time.Duration {
		l, reader := must(ledger.Open(must(fleetfs.Open(s.Path(topic))), string(s.Home))), &lead.Reader{}
		defer l.Fleet.Close()
		return race(b.runs/4, func() time.Duration {
			start := time.Now()
			wakeText(l, reader, nil)
			return time.Since(start)
		})[0].median()
	}))
	comparison("The first `thread`, which makes the catalog", onEach(stages, func(s *stage) time.Duration { return timed(s.Command("thread", s.values["old"])) }))
	comparison("The first `search` for what is nowhere, which makes the sieves", onEach(stages, func(s *stage) time.Duration { return timed(s.Command("search", "nowhere")) }))
}

func (s *stage) start() time.Duration {
	start := time.Now()
	must(standin.Up(s.Machine, nil, os.Stderr))
	must(s.Run("repo", "add", filepath.Join(s.Dir, aged.Repo), "--unconfined"))
	name := "first-" + protocol.NewID()
	must(s.play(step{mark: "?", who: "fleet", words: "spawn " + name + " --repo " + aged.Repo + " --on " + s.Name + " --kind read --prompt Work"}))
	must(s.Run("wait", name))
	return time.Since(start)
}

func (b *bench) pairWith(s *stage) time.Duration {
	m := must(scratch.New(b.bin, b.dir(), "new"))
	check(m.Up())
	defer func() { _, _ = m.Down(), os.RemoveAll(m.Dir) }()
	files, start := syncedFiles(s.Machine), time.Now()
	check(s.Invite(m))
	until(func() bool {
		time.Sleep(500 * time.Millisecond)
		return hasAccepted(m, s.Machine) && syncedFiles(m) >= files
	})
	must(m.Run("tasks", aged.TaskName(0)))
	took := time.Since(start)
	must(s.Run("machines", "remove", m.Name))
	return took
}

func syncedFiles(m *scratch.Machine) (count int) {
	for _, pattern := range []string{"agents/*.yml", "inbox/*/*.md", "inbox/*/done/*.md", "archive/*/*.txt", "records/*/*.yml", "records/*/*.pack"} {
		count += len(must(filepath.Glob(m.Path(topic + "/" + pattern))))
	}
	return count
}
