package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/bench/aged"
)

const shortHistory, longHistory = 100, 100_000

// withHistory returns a fleet in which tx and rx have handled so much mail, and
// the id of a conversation from the middle of it.
func (b *bench) withHistory(handled int) (m *fleetMailer, thread string) {
	m = b.newFleet(10)
	fleet := must(fleetfs.Open(m.dir))
	defer fleet.Close()
	threads := must(aged.Mail(fleet, agentNames(2), handled))
	flushDisk()
	return m, threads[len(threads)/2]
}

func (b *bench) history() {
	long, longID := b.withHistory(longHistory)
	short, shortID := b.withHistory(shortHistory)

	table("A long history", "Median", "100 handled", "100,000 handled", "Ratio")
	compare := func(name string, runs int, onShort, onLong trial) {
		samples := race(runs, onShort, onLong)
		row(name, ms(samples[0].median()), ms(samples[1].median()), ratio(samples[1].median(), samples[0].median()))
	}
	command := func(name string, runs int, args ...string) {
		compare(name, runs, repeat(func() *exec.Cmd { return short.command(args...) }), repeat(func() *exec.Cmd { return long.command(args...) }))
	}
	byID := func(name, verb string) {
		compare(name, b.runs,
			repeat(func() *exec.Cmd { return short.command(verb, shortID) }),
			repeat(func() *exec.Cmd { return long.command(verb, longID) }))
	}
	byID("Thread", "thread")
	byID("Read", "read")
	command("Sent", b.runs, "sent", "--as", "tx")
	command("Sent --open", b.runs, "sent", "--as", "tx", "--open")
	command("Search for what is nowhere", b.runs, "search", "no such words")
	for _, scenario := range everydayScenarios() {
		compare(scenario.name, b.runs, scenario.setUp(short), scenario.setUp(long))
		emptyInbox(short)
		emptyInbox(long)
	}

	if b.amq != "" {
		amq := b.newAMQ(10)
		amqIDs := amq.fillDir(filepath.Join(amq.unreadDir(), "..", "cur"), longHistory)
		flushDisk()
		samples := race(5,
			repeat(func() *exec.Cmd { return long.thread(longID) }),
			repeat(func() *exec.Cmd { return amq.thread(amqIDs[longHistory/2]) }))
		fmt.Printf("\nA thread among 100,000: fleet %s, AMQ %s, which is %s times as long.\n", ms(samples[0].median()), ms(samples[1].median()), ratio(samples[1].median(), samples[0].median()))
	}
}
