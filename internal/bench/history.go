package main

import (
	"fmt"
	"os/exec"
	"time"
)

const shortHistory, longHistory = 100, 100_000

// withHistory returns a fleet with handled mail, packed as its owners' commands
// would have left it, and how long that took when done all at once.
func (b *bench) withHistory(handled int) (m *fleetMailer, ids []string, packing time.Duration) {
	m = b.newFleet(10)
	ids = m.fill(handled-shortHistory, true)
	packing = timed(m.command("join", "--as", "rx")) + timed(m.command("join", "--as", "tx"))
	ids = append(ids, m.fill(shortHistory, true)...) // the newest are always loose
	flushDisk()
	return m, ids, packing
}

func (b *bench) history() {
	long, ids, packing := b.withHistory(longHistory)
	short, shortIDs, _ := b.withHistory(shortHistory)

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
			repeat(func() *exec.Cmd { return short.command(verb, shortIDs[shortHistory/2]) }),
			repeat(func() *exec.Cmd { return long.command(verb, ids[longHistory/2]) }))
	}
	byID("Thread", "thread")
	byID("Read", "read")
	command("Sent", b.runs, "sent", "--as", "tx")
	command("Sent --open", b.runs, "sent", "--as", "tx", "--open")
	command("Search, which reads everything", max(3, b.runs/40), "search", "no such words")
	for _, scenario := range everydayScenarios() {
		compare(scenario.name, b.runs, scenario.setUp(short), scenario.setUp(long))
		emptyInbox(short)
		emptyInbox(long)
	}
	fmt.Printf("\nPacking 100,000 loose files, once, took %s.\n", ms(packing))

	if b.amq != "" {
		amq := b.newAMQ(10)
		amqIDs := amq.fill(longHistory, true)
		flushDisk()
		samples := race(5,
			repeat(func() *exec.Cmd { return long.thread(ids[longHistory/2]) }),
			repeat(func() *exec.Cmd { return amq.thread(amqIDs[longHistory/2]) }))
		fmt.Printf("A thread among 100,000: fleet %s, AMQ %s, which is %s times as long.\n", ms(samples[0].median()), ms(samples[1].median()), ratio(samples[1].median(), samples[0].median()))
	}
}
