package main

import (
	"context"
	"fmt"
	"image/color"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/top/tty"
)

// top times `fleet top` in a terminal of 80 by 24, beside a running node.
func (b *bench) top() {
	fleet := must(aged.Make(b.bin, b.dir(), aged.Size{Agents: 200, Machines: 3, Messages: 100_000, Tasks: 10_000, Open: 30}))
	m, agent, task := fleet.Machines[0], fleet.Agents[0], aged.TaskName(10_000) // the first open one
	check(m.Up())
	defer func() { check(m.Down()) }()
	flushDisk()

	var screen *tty.Terminal
	await := func(text string) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		check(screen.Await(ctx, func(shown string) bool { return strings.Contains(shown, text) }))
	}
	open := func() time.Duration {
		if screen != nil {
			screen.Close()
		}
		start := time.Now()
		screen = must(tty.Start(m.Command("top"), 80, 24, color.Black))
		await("Agents")
		return time.Since(start)
	}
	turn := 0
	// The time includes that of the command which makes the change.
	change := func(args ...string) trial {
		return func() time.Duration {
			time.Sleep(100 * time.Millisecond) // changes apart, and no burst
			turn++
			mark := fmt.Sprintf("mark-%04d", turn)
			cmd, start := m.Command(append(args, mark)...), time.Now()
			check(cmd.Start())
			await(mark)
			took := time.Since(start)
			check(cmd.Wait())
			return took
		}
	}
	measure := func(name string, runs int, t trial) {
		s := race(runs, t)[0]
		row(name, ms(s.median()), ms(s.quantile(0.95)))
	}

	table("`fleet top` with 200 agents, 10,000 closed tasks and 100,000 messages", "From the start of a command to the screen", "Median", "95th percentile")
	measure("`fleet top` itself", max(3, b.runs/20), open)
	defer func() { screen.Close() }()
	screen.Type("/", agent, tty.Enter)
	measure("An agent's status", b.runs/4, change("status", "--as", agent, "busy", "--task"))
	screen.Type("/\x15", task, tty.Enter)
	measure("A steer", b.runs/4, change("steer", task))
	screen.Type(tty.Escape, "c")
	measure("A chat message", b.runs/4, change("chat"))

	screen.Type(tty.Escape)
	time.Sleep(15 * time.Second) // the node has the changes above to put away
	viewer := must(process.NewProcess(int32(screen.Cmd.Process.Pid)))
	before := must(viewer.Times())
	time.Sleep(time.Minute)
	after := must(viewer.Times())
	fmt.Printf("\nIn an idle minute it used %.0f ms of CPU. It holds %d MB.\n", 1000*(after.User+after.System-before.User-before.System), must(viewer.MemoryInfo()).RSS>>20)
}
