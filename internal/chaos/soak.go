package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// A gauge is something that a node must not pile up.
type gauge struct {
	name string
	read func(node stage.Process, all []stage.Process) float64
	// Its level may rise by a share of itself, and by slack more.
	share, slack float64
}

var gauges = []gauge{
	{"memory, MiB", func(node stage.Process, _ []stage.Process) float64 { return float64(node.Status("RssAnon")) / 1024 }, 0.1, 2},
	{"open files", func(node stage.Process, _ []stage.Process) float64 { return float64(node.OpenFiles()) }, 0, 5},
	{"threads", func(node stage.Process, _ []stage.Process) float64 { return float64(node.Status("Threads")) }, 0, 4},
	{"other processes", func(node stage.Process, all []stage.Process) (count float64) {
		for _, p := range all {
			if p.Machine == node.Machine && p.PID != node.PID && !p.Is("chaos", "mailer") && !p.Is("fleet") {
				count++
			}
		}
		return count
	}, 0, 3},
}

// A series is the readings of one gauge on one machine.
type series []float64

// quarter returns the median of one of the four.
func (s series) quarter(number int) float64 {
	part := slices.Sorted(slices.Values(s[number*len(s)/4 : (number+1)*len(s)/4]))
	return part[len(part)/2]
}

// flat compares the last quarter with the second. The first fills the caches.
func (g gauge) flat(s series) bool { return s.quarter(3) <= s.quarter(1)*(1+g.share)+g.slack }

// measure reads the gauges until ctx ends, prints them, and lists those that rose.
func (w *world) measure(ctx context.Context) (rising []string) {
	const readings = 720
	all := map[string]series{}
	for count := 1; pause(ctx, w.span/readings+time.Millisecond); count++ {
		processes, line := stage.Processes(), ""
		for _, node := range processes {
			if !node.Is("fleetd", "run") {
				continue
			}
			line += "  " + node.Machine
			for _, g := range gauges {
				value := g.read(node, processes)
				all[node.Machine+g.name], line = append(all[node.Machine+g.name], value), line+fmt.Sprintf(" %.0f", value)
			}
		}
		if count%(readings/24) == 0 {
			say("MiB, files, threads, processes:%s", line)
		}
	}
	fmt.Println("\n| Node | Median of | First quarter | Second | Third | Last |\n|---|---|---|---|---|---|")
	for _, m := range w.machines {
		for _, g := range gauges {
			s := all[m.Name+g.name]
			fmt.Printf("| %s | %s | %.0f | %.0f | %.0f | %.0f |\n", m.Name, g.name, s.quarter(0), s.quarter(1), s.quarter(2), s.quarter(3))
			if !g.flat(s) {
				rising = append(rising, fmt.Sprintf("%s: %s rose from %.1f to %.1f", m.Name, g.name, s.quarter(1), s.quarter(3)))
			}
		}
	}
	return rising
}
