package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
)

// A leadRig has a stand-in lead on the first node, and its workers on the second.
type leadRig struct {
	*taskRig
	// wakes gets the time at which each message reaches the lead's harness.
	wakes  chan time.Time
	ledger *ledger.Ledger
	reader lead.Reader
}

func (b *bench) lead() {
	r := &leadRig{taskRig: b.newTaskRig(), wakes: make(chan time.Time, 10000)}
	defer r.close()
	r.begin()
	r.tell(`open_order {"name": "export", "goal": "Let accountants export their invoices as CSV", "why": "Tax", "done_when": "The export page downloads a file"}`)
	for i := range 30 {
		r.tell(fmt.Sprintf(`spawn_agent {"name": "invoice-part-%d", "on": %q, "kind": "read", "prompt": "Work\n@gate never"}`, i, r.host.Name))
		<-r.arrivals
	}
	r.addHistory()
	flushDisk()
	time.Sleep(2 * time.Second) // for the last posts to be made

	var events []state.Event
	samples := race(b.runs/2, r.result(&events), r.control)
	results, steers := samples[0], samples[1]
	var text string
	build := func(reader func() *lead.Reader) trial {
		return func() time.Duration {
			start := time.Now()
			text = wakeText(r.ledger, reader(), events)
			return time.Since(start)
		}
	}
	// These are the readers of the lead's runner: at a later wake, and at its first.
	own := state.TaskSubject(r.reader.Read(r.ledger).Current().Name)
	warm := &lead.Reader{Skip: own}
	builds := race(b.runs, build(func() *lead.Reader { return warm }), build(func() *lead.Reader { return &lead.Reader{Skip: own} }))

	table("The lead, across two nodes, with 30 tasks open and 10,000 closed", "Case", "Result", "Target")
	row("A worker's result to the lead's input", fmt.Sprintf("median %s, 95th percentile %s", ms(results.median()), ms(results.quantile(0.95))), "median 30 ms")
	row("For comparison, `steer` to a worker's input", fmt.Sprintf("median %s, 95th percentile %s", ms(steers.median()), ms(steers.quantile(0.95))), "")
	row("Building a wake", fmt.Sprintf("%s; %s with nothing cached", ms(builds[0].median()), ms(builds[1].median())), "10 ms")
	size := fmt.Sprint(len(text), " bytes")
	if b.tokenizer != "" {
		size += fmt.Sprint(", ", b.tokensIn(text)[0], " tokens")
	}
	row("The size of that wake", size, "1,500 tokens")
}

// wakeText builds a wake as the lead's runner does.
func wakeText(l *ledger.Ledger, reader *lead.Reader, events []state.Event) string {
	board := reader.Read(l)
	values := board.Digest(board.Survey(l, []*ledger.Ledger{l}))
	values["events"] = board.Lines(prompts.Set{}, l.Fleet, events)
	return prompts.Set{}.Render("lead.wake", values)
}

func (r *leadRig) begin() {
	check(r.desk.Down())
	for _, setting := range [][]string{{"lead.bundle", "0"}, {"lead.turns", "50"}, {"notify.desktop", "false"}, {"memory.refresh", "off"}} {
		must(r.desk.Run("config", "set", setting[0], setting[1]))
	}
	lines, sent := io.Pipe()
	must(standin.Up(r.desk, sent, os.Stderr))
	go func() {
		for scanner := bufio.NewScanner(lines); scanner.Scan(); {
			var nanos int64
			must(fmt.Sscan(scanner.Text(), &nanos))
			r.wakes <- time.Unix(0, nanos)
		}
	}()
	must(r.desk.Run("repo", "add", newRepo(r.desk, 1), "--unconfined"))
	until(func() bool {
		output, _ := r.desk.Run("machines")
		return strings.Contains(output, r.host.Name+": ") && !strings.Contains(output, "offline")
	})
	must(r.desk.Run("lead", "start"))
	r.ledger = must(ledger.Open(must(fleetfs.Open(r.desk.Path(topic))), string(r.desk.Home)))
}

// tell has the lead call a tool, and returns once it is at rest.
func (r *leadRig) tell(call string) {
	must(r.desk.Run("chat", "do this\n@call "+call, "--wait"))
}

// control times a steer on the same rig, so that a busy machine shows in both.
func (r *leadRig) control() time.Duration {
	time.Sleep(150 * time.Millisecond)
	start := time.Now()
	must(r.desk.Run("steer", "invoice-part-29", "@say noted\n@gate never", "--now", "--wait"))
	return (<-r.arrivals).Sub(start)
}

// result times a report from the end of the worker's turn, which the stand-in
// stamps, to the lead's harness.
func (r *leadRig) result(events *[]state.Event) trial {
	turn := 0
	return func() time.Duration {
		turn++
		name, gate := fmt.Sprint("invoice-part-", turn%29), fmt.Sprint(r.host.Dir, "/gate-", turn)
		r.tell(fmt.Sprintf(`message_agent {"name": %q, "now": true, "text": "Finish\n@gate %s\n@say %s\n@stamp"}`, name, gate, body[:min(len(body), 200)]))
		<-r.arrivals
		time.Sleep(150 * time.Millisecond) // results do not come in the instant of the lead's last words
		for len(r.wakes) > 0 {
			<-r.wakes
		}
		check(os.WriteFile(gate, nil, 0o600))
		took := (<-r.arrivals).Sub(<-r.wakes).Abs()

		r.tell(fmt.Sprintf(`message_agent {"name": %q, "text": "More\n@gate never"}`, name))
		<-r.arrivals
		check(r.ledger.Refresh())
		for _, asked := range r.reader.Read(r.ledger).Current().Requests {
			if asked.Wake != nil && slices.ContainsFunc(asked.Wake.Events, func(e state.Event) bool { return e.Values["name"] == name }) {
				*events = asked.Wake.Events
			}
		}
		return took
	}
}
