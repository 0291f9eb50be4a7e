package main

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

func (b *bench) sync() {
	messages := b.runs * 5 / 2
	table("Between machines", "Start of send to exit of the watcher", "Messages", "Median", "p99", "p99 / median", "Median / two nodes")
	var twoNodes time.Duration
	measure := func(name string, messages int, r *rig, connect func(*rig) *rig) {
		defer r.close()
		times := connect(r).converse(messages)
		if twoNodes == 0 {
			twoNodes = times.median()
		}
		row(name, strconv.Itoa(messages), ms(times.median()), ms(times.quantile(0.99)), ratio(times.quantile(0.99), times.median()), ratio(times.median(), twoNodes))
	}
	measure("Two nodes", messages, b.newRig(2), (*rig).pair)
	measure("Five nodes", messages, b.newRig(5), (*rig).pair)

	long := b.newRig(2)
	history, _ := b.withHistory(longHistory)
	check(os.RemoveAll(long.machines[0].Path(topic)))
	check(os.Rename(history.dir, long.machines[0].Path(topic)))
	measure("Two nodes, 100,000 handled", messages, long, (*rig).pair)

	if b.syncthing != "" {
		measure("Stock Syncthing, best tuning", messages, b.newRig(2), func(r *rig) *rig { return r.overStock(b.syncthing, true) })
		measure("Stock Syncthing, defaults", 4, b.newRig(2), func(r *rig) *rig { return r.overStock(b.syncthing, false) })
	}
}

func (b *bench) syncLoad() {
	table("Under load", "A burst of 1,000 sends", "Sending took", "The last arrived after")
	for _, senders := range []int{1, 8} {
		b.burst(senders)
	}
	table("Mail behind an attachment of "+protocol.Size(protocol.MaxAttachment), "Link", "The attachment alone", "Among mail", "Messages meanwhile", "Their median", "The slowest")
	b.behindAttachment("Loopback", 0)
	b.behindAttachment("100 Mbit/s", 100e6/8)
	if runtime.GOOS == "linux" {
		b.idleNode()
	}
}

func (b *bench) burst(senders int) {
	const sends = 1000
	r := b.newRig(2)
	defer r.close()
	r.pair()
	start := time.Now()
	var sending sync.WaitGroup
	for range senders {
		sending.Go(func() {
			for range sends / senders {
				timed(r.machines[0].Command("send", "--as", "tx", "--to", "rx", "--subject", "Rounding", "--body", body))
			}
		})
	}
	sending.Wait()
	sent := time.Now()
	until(func() bool { return len(must(filepath.Glob(r.machines[1].Path(topic+"/inbox/rx/[0-9]*.md")))) == sends })
	row(fmt.Sprintf("%d at a time", senders), ms(sent.Sub(start)), ms(time.Since(sent)))
}

func (b *bench) behindAttachment(link string, bytesPerSecond int) {
	r := b.newRig(2)
	defer r.close()
	r.overWire(bytesPerSecond)
	// transfer calls meanwhile until a new attachment has arrived.
	transfer := func(meanwhile func()) time.Duration {
		data := make([]byte, protocol.MaxAttachment)
		rand.Read(data)
		name, staged := topic+"/context/tx--"+protocol.NewID()+".bin", filepath.Join(r.machines[0].Dir, "attachment")
		check(os.WriteFile(staged, data, 0o644))
		flushDisk()
		start := time.Now()
		check(os.Rename(staged, r.machines[0].Path(name)))
		until(func() bool {
			meanwhile()
			_, err := os.Stat(r.machines[1].Path(name))
			return err == nil
		})
		return time.Since(start)
	}
	alone := transfer(func() {})
	var times sample
	among := race(3, func() time.Duration {
		return transfer(func() { times = append(times, r.hop(len(times)%2)) })
	})[0]
	slices.Sort(times)
	row(link, ms(alone), ms(among.median()), strconv.Itoa(len(times)), ms(times.median()), ms(times.quantile(1)))
}

func (b *bench) idleNode() {
	const settle, span = 5 * time.Second, 30 * time.Second
	r := b.newRig(2)
	defer r.close()
	r.pair().converse(b.runs * 5 / 2)
	pid := r.machines[0].Home.ReadStatus().PID
	time.Sleep(settle)
	before := processorTime(pid)
	time.Sleep(span)
	used := processorTime(pid) - before
	fmt.Printf("\nA paired node, idle after a conversation, holds %.1f MB, and used %.3f%% of a core over %v.\n", residentMB(pid), 100*used.Seconds()/span.Seconds(), span)
}
