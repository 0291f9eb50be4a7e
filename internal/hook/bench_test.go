package hook_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/protocol"
)

// BenchmarkWake takes turns at waking one idle Claude Code by mail and by the
// keyboard. Each time includes starting one small program: fleet, or tmux.
func BenchmarkWake(b *testing.B) {
	s := openShop(b)
	claude := s.claude()
	terminal := s.joinAndRest(claude, "api")
	var byMail, typed []time.Duration
	turn := func(marker string, start func()) time.Duration {
		time.Sleep(1500 * time.Millisecond) // until the last turn's hooks and drawing are over
		began := time.Now()
		start()
		request := claude.model.Next(marker)
		request.Answer(fleettest.Say("Noted."))
		s.awaitAsleep("api", protocol.WakeHook)
		return request.Arrived.Sub(began)
	}
	for i := 0; b.Loop(); i++ {
		subject, prompt := fmt.Sprintf("mail %d.", i), fmt.Sprintf("prompt %d.", i)
		byMail = append(byMail, turn(subject, func() { s.send("api", subject) }))
		terminal.Type(prompt)
		typed = append(typed, turn(prompt, func() { terminal.Press("Enter") }))
	}
	for unit, times := range map[string][]time.Duration{"ns/mail": byMail, "ns/typed": typed} {
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2]), unit)
	}
	b.ReportMetric(0, "ns/op")
}
