package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/stocksync"
)

const topic = aged.Topic

// A rig is machines that share a fleet. The agent tx is on the first, and rx on
// the second.
type rig struct {
	machines []*scratch.Machine
	cleanUp  []func()
}

func (b *bench) newRig(machines int) *rig {
	r, dir := &rig{}, b.dir()
	for i := range machines {
		r.machines = append(r.machines, must(scratch.New(b.bin, dir, fmt.Sprint("m", i))))
	}
	must(r.machines[0].Run("init", topic))
	return r
}

func (r *rig) close() {
	for _, cleanUp := range r.cleanUp {
		cleanUp()
	}
}

func (r *rig) up() {
	for _, m := range r.machines {
		r.cleanUp = append(r.cleanUp, func() { _ = m.Down() })
		check(m.Up())
	}
}

func (r *rig) pair() *rig {
	r.up()
	for _, m := range r.machines[1:] {
		check(r.machines[0].Invite(m))
	}
	for _, m := range r.machines {
		until(func() bool {
			var known []control.Machine
			check(m.JSON(&known, "machines"))
			return len(known) == len(r.machines) && !slices.ContainsFunc(known, func(other control.Machine) bool {
				return !other.Online || other.Pending == nil || other.Pending.Files > 0
			})
		})
	}
	return r.join()
}

func (r *rig) overWire(bytesPerSecond int) *rig {
	r.up()
	must(r.machines[1].Run("init", topic))
	r.cleanUp = append(r.cleanUp, must(scratch.Connect(r.machines[0], r.machines[1], topic, bytesPerSecond)).Close)
	return r.join()
}

func (r *rig) overStock(binary string, tuned bool) *rig {
	must(r.machines[1].Run("init", topic))
	var stock [2]*stocksync.Syncthing
	for i, m := range r.machines {
		stock[i] = must(stocksync.Start(context.Background(), binary, string(m.Home)+"-stock"))
		r.cleanUp = append(r.cleanUp, stock[i].Stop)
	}
	check(stocksync.Join(context.Background(), stock[0], r.machines[0].Path(topic), stock[1], r.machines[1].Path(topic), tuned))
	return r.join()
}

func (r *rig) join() *rig {
	for i, name := range agentNames(2) {
		must(r.machines[i].Run("join", "--as", name, "--force"))
	}
	for i, name := range agentNames(2) {
		until(func() bool {
			card, _ := os.ReadFile(r.machines[1-i].Path(topic + "/agents/" + name + ".yml"))
			return bytes.Contains(card, []byte(r.machines[i].Name))
		})
	}
	flushDisk()
	return r
}

// hop sends one message from a side to the other, which is waiting for it, and
// times it from the start of `send` to the exit of `watch --once`.
func (r *rig) hop(from int) time.Duration {
	const settle = 15 * time.Millisecond // the watcher does not say when it is ready
	names, sender, receiver := agentNames(2), r.machines[from], r.machines[1-from]
	var woken bytes.Buffer
	watch := receiver.Command("watch", "--as", names[1-from], "--once", "--timeout", "120")
	send := sender.Command("send", "--as", names[from], "--to", names[1-from], "--subject", "Rounding", "--body", body)
	watch.Stdout = &woken
	check(watch.Start())
	time.Sleep(settle)
	start := time.Now()
	check(send.Start())
	check(watch.Wait())
	took := time.Since(start)
	check(send.Wait())
	must(receiver.Run("done", "--as", names[1-from], strings.Fields(woken.String())[2]))
	return took
}

// converse sends messages back and forth, each as soon as the last is handled.
func (r *rig) converse(messages int) sample {
	from := 1
	return race(messages, func() time.Duration {
		from = 1 - from
		return r.hop(from)
	})[0]
}

func until(holds func() bool) {
	for began := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(began) > 5*time.Minute {
			panic("sync has stalled")
		}
	}
}
