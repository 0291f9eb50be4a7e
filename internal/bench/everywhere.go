package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/web/browser"
)

// The middle fleet has the large one's agents and machines, and a tenth of its
// past: beside it, a ratio shows what grows with history alone.
func sizes() []aged.Size {
	return []aged.Size{
		{Agents: 11, Machines: 2, Messages: 1000, Tasks: 100, Open: 5},
		{Agents: 500, Machines: 10, Messages: 100_000, Tasks: 5000, Open: 30},
		{Agents: 500, Machines: 10, Messages: 1_000_000, Tasks: 50_000, Open: 30},
	}
}

func (b *bench) everywhere() {
	var stages []*stage
	for _, size := range sizes() {
		size.Messages, size.Tasks = max(1000, size.Messages/b.shrink), max(100, size.Tasks/b.shrink)
		start := time.Now()
		stages = append(stages, newStage(must(aged.Make(b.bin, b.dir(), size)), size))
		defer stages[len(stages)-1].close()
		fmt.Printf("\nMade %+v in %.0f s.", size, time.Since(start).Seconds())
	}
	flushDisk()
	columns := []string{"Small", "Middle", "Large", "Large / small", "Large / middle"}
	table("Nodes", append([]string{""}, columns...)...)
	b.nodes(stages)
	table("Pages", append([]string{"Median"}, columns...)...)
	b.comparePages(stages)
	table("Commands and tools, by how much history slows them", append([]string{"Median"}, columns...)...)
	b.perform(stages)
	fmt.Printf("\nNot timed: %s.\n", strings.Join(untimed(stages[0]), ", "))
}

func comparison(name string, times []time.Duration) {
	row(name, ms(times[0]), ms(times[1]), ms(times[2]), ratio(times[2], times[0]), ratio(times[2], times[1]))
}

func onEach[T any](stages []*stage, measure func(*stage) T) (results []T) {
	for _, s := range stages {
		results = append(results, measure(s))
	}
	return results
}

func (b *bench) comparePages(stages []*stage) {
	var rigs []*uiRig
	var pages [][]string
	for i, s := range stages {
		rigs = append(rigs, &uiRig{Fleet: s.fleet, Server: must(browser.Serve(s.Machine)), desk: s.Machine})
		defer rigs[i].Kill()
		rigs[i].bearer, pages = must(rigs[i].Bearer()), append(pages, rigs[i].pages(s.size.Tasks))
	}
	for p, name := range pages[2] {
		samples := race(max(1, b.runs/40), rigs[0].afterAct(pages[0][p]), rigs[1].afterAct(pages[1][p]), rigs[2].afterAct(pages[2][p]))
		comparison("`"+name+"`", []time.Duration{samples[0].median(), samples[1].median(), samples[2].median()})
	}
}

func (b *bench) perform(stages []*stage) {
	type result struct {
		label string
		times []time.Duration
	}
	var results []result
	serial, failures := 0, map[string]error{}
	for _, r := range rounds() {
		samples := make([][3]sample, len(r.steps))
		for range r.runs(max(1, b.runs/25)) {
			serial++
			for i, s := range stages {
				s.values["n"] = strconv.Itoa(1000 + serial)
				for j, each := range r.steps {
					if took, err := s.play(each); err != nil { // the other figures are still worth having
						failures[each.words] = err
					} else {
						samples[j][i] = append(samples[j][i], took)
					}
				}
			}
		}
		for j, each := range r.steps {
			if each.mark == "" {
				results = append(results, result{label: each.label()})
				for _, times := range samples[j] {
					slices.Sort(times)
					results[len(results)-1].times = append(results[len(results)-1].times, times.median())
				}
			}
		}
	}
	slices.SortStableFunc(results, func(x, y result) int { return cmp.Compare(y.times[2]-y.times[1], x.times[2]-x.times[1]) })
	for _, each := range results {
		comparison(each.label, each.times)
	}
	for _, err := range failures {
		fmt.Println("\nFAILED, and left out:", err)
	}
}

// untimed lists the commands and the tools that the script leaves out.
func untimed(s *stage) (names []string) {
	var walk func(path ...string)
	walk = func(path ...string) {
		help, children := must(s.Run(append(slices.Clone(path), "--help")...)), 0
		for line := range strings.Lines(must(s.Run(slices.Concat([]string{"__complete"}, path, []string{""})...))) {
			if child, _, described := strings.Cut(line, "\t"); described && strings.Contains(help, "\n  "+child+" ") && child != "help" && child != "completion" {
				walk(append(slices.Clone(path), child)...)
				children++
			}
		}
		if name := strings.Join(path, " "); children == 0 && !isTimed(name) {
			names = append(names, "`fleet "+name+"`")
		}
	}
	walk()
	for _, client := range s.clients {
		if listed, err := client.ListTools(context.Background(), nil); err == nil {
			for _, tool := range listed.Tools {
				if !isTimed(tool.Name + " {") {
					names = append(names, "MCP `"+tool.Name+"`")
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func isTimed(start string) bool {
	return slices.ContainsFunc(rounds(), func(r round) bool {
		return slices.ContainsFunc(r.steps, func(s step) bool { return s.mark == "" && strings.HasPrefix(s.words, start) })
	})
}
