package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A trial does its own set-up, and returns how long the measured part took.
type trial func() time.Duration

// A sample is the sorted results of a trial. It is empty for a missing peer.
type sample []time.Duration

// race runs the trials in turn, so that a busy moment slows them all alike.
// A nil trial gives an empty sample.
func race(runs int, trials ...trial) []sample {
	const warmUp = 1
	samples := make([]sample, len(trials))
	for run := range warmUp + runs {
		for offset := range trials {
			i := (run + offset) % len(trials) // nor does one always follow another
			if trials[i] == nil {
				continue
			}
			if took := trials[i](); run >= warmUp {
				samples[i] = append(samples[i], took)
			}
		}
	}
	for _, sample := range samples {
		slices.Sort(sample)
	}
	return samples
}

func (s sample) quantile(q float64) time.Duration {
	if len(s) == 0 {
		return 0
	}
	return s[int(q*float64(len(s)-1)+0.5)]
}

func (s sample) median() time.Duration { return s.quantile(0.5) }

// timed runs a command to its end.
func timed(cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		panic(fmt.Errorf("%s: %w", cmd, err))
	}
	return time.Since(start)
}

// repeat makes a trial of a command that needs no set-up.
func repeat(command func() *exec.Cmd) trial {
	return func() time.Duration { return timed(command()) }
}

func (b *bench) emptyProgram() trial {
	return repeat(func() *exec.Cmd { return exec.Command(b.empty) })
}

func ms(d time.Duration) string {
	switch millis := float64(d) / float64(time.Millisecond); {
	case d == 0:
		return "-"
	case millis < 100:
		return fmt.Sprintf("%.2f ms", millis)
	default:
		return fmt.Sprintf("%.0f ms", millis)
	}
}

func ratio(ours, theirs time.Duration) string {
	if theirs <= 0 {
		return "-"
	}
	return fmt.Sprintf("%.3g", float64(ours)/float64(theirs))
}

// table starts a Markdown table, to which row adds.
func table(title string, header ...string) {
	fmt.Printf("\n### %s\n\n", title)
	row(header...)
	fmt.Println("|" + strings.Repeat("---|", len(header)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
