package main

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/fleetfs/fleet/internal/chaos/diary"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

// A blow is one fault at one machine.
type blow struct {
	*world
	dice   *rand.Rand
	victim *stage.Machine
	lasts  time.Duration
}

// The faults. Each reports whether it found something to harm, and returns once it is over.
var faults = []struct {
	name   string
	strike func(blow) bool
	// alone keeps the others that are marked so from its machine meanwhile.
	alone bool
}{
	{"partition", blow.partition, false},
	{"delay", blow.delay, false},
	{"reset connections", blow.reset, false},
	{"kill a node", blow.killNode, true},
	{"kill an agent in a terminal", func(b blow) bool { return b.kill(1, "chaos", "mailer") }, false},
	{"kill a supervised agent", func(b blow) bool { return b.kill(1, "chaos", "acp") }, false},
	{"kill commands", func(b blow) bool { return b.kill(20, "fleet") }, false},
	{"kill git or a check", func(b blow) bool { return b.kill(2, pick(b.dice, [][]string{{"git"}, {"git"}, {"chaos", "check"}})...) }, false},
	{"step a clock", blow.stepClock, false},
	{"fill a disk", blow.fillDisk, true},
	{"damage the caches", blow.damageCaches, true},
	{"move the train", blow.moveTrain, false},
}

// harm deals the faults like cards, so that each comes once in a round. It returns
// when the one with a number is mended.
func (w *world) harm(number int) {
	round, dice := number/len(faults), dice("blow", number)
	fault := faults[deck(round)[number%len(faults)]]
	// Most are brief, and a few outlast the time in which a node notices.
	b := blow{w, dice, pick(dice, w.machines), upTo(dice, upTo(dice, w.longestFault)+1) + time.Second/2}
	if fault.alone {
		lock, _ := w.harmed.LoadOrStore(b.victim, &sync.Mutex{})
		lock.(*sync.Mutex).Lock()
		defer lock.(*sync.Mutex).Unlock()
	}
	// One that finds nothing to harm looks again, for as long as there is work to come.
	for tries := 0; tries < 3 || int(w.sent.Load()) < w.allMail(); tries++ {
		if fault.strike(b) {
			w.diary.Write(diary.Note{Event: diary.Fault, Who: b.victim.Name, What: fault.name})
			return
		}
		time.Sleep(time.Second / 4)
	}
}

func deck(round int) []int { return dice("deck", round).Perm(len(faults)) }

// partition parts the victim, and perhaps one more, from the others and from the git remote.
func (b blow) partition() bool {
	friend := pick(b.dice, b.machines)
	apart := func(m *stage.Machine) bool { return m == b.victim || m == friend }
	loses := b.dice.IntN(2) == 0
	for _, l := range b.links {
		if apart(l.from) != apart(l.to) {
			defer l.Cut()()
			if loses {
				defer l.Reset()
			}
		}
	}
	time.Sleep(b.lasts)
	return true
}

func (b blow) delay() bool {
	for _, l := range b.links {
		if l.from == b.victim || l.to == b.victim {
			defer l.Delay(upTo(b.dice, time.Second))()
		}
	}
	time.Sleep(b.lasts)
	return true
}

func (b blow) reset() bool {
	for _, l := range b.links {
		if l.from == b.victim || l.to == b.victim {
			l.Reset()
		}
	}
	return true
}

// kill looks out for processes with a command line, on any machine, and kills
// up to a number of them. A watch is spared, as one would always be found first.
func (b blow) kill(most int, words ...string) bool {
	killed := 0
	for start := time.Now(); killed < most && time.Since(start) < 2*time.Second; time.Sleep(upTo(b.dice, 40*time.Millisecond)) {
		all := stage.Processes()
		for _, i := range b.dice.Perm(len(all)) {
			if p := all[i]; p.Machine != "" && p.Is(words...) && (!p.Is("fleet", "watch") || b.dice.IntN(50) == 0) && p.Kill() {
				killed++
				break
			}
		}
	}
	return killed > 0
}

func (b blow) killNode() bool {
	b.crash()()
	time.Sleep(b.lasts)
	b.restart(b.victim)
	return true
}

// crash kills the victim's node. None can start until the result is called.
func (b blow) crash() (allow func()) {
	lock := flock.New(b.victim.Home.LockFile())
	b.await("a killed node to end", func() []string {
		for _, p := range stage.Processes() {
			if p.Machine == b.victim.Name && p.Is("fleetd", "run") {
				p.Kill()
			}
		}
		if !must(lock.TryLock()) {
			return []string{b.victim.Name}
		}
		return nil
	})
	return func() { check(lock.Close()) }
}

// restart does what a service manager would.
func (w *world) restart(m *stage.Machine) {
	w.await("a node to start", func() []string {
		if _, err := m.Run("up"); err != nil {
			return []string{m.Name + ": " + err.Error()}
		}
		return nil
	})
}

func (b blow) stepClock() bool {
	check(b.victim.SetClock(upTo(b.dice, 10*time.Hour) - 5*time.Hour))
	return true
}

// fillDisk sometimes also kills the node, and starts it with no room.
func (b blow) fillDisk() bool {
	check(b.victim.FillDisk())
	if time.Sleep(b.lasts / 2); b.dice.IntN(3) == 0 {
		b.crash()()
		_, _ = b.victim.Run("up") // it may well fail
	}
	time.Sleep(b.lasts / 2)
	check(b.victim.FreeDisk())
	b.restart(b.victim)
	return true
}

// caches are the files of a machine that only make it faster.
var caches = []string{
	"home/index", "home/ledger/*/index", "home/ledger/*/board", "home/ledger/*/memory/checkpoint-*", "home/node/status*",
	"fleet/*/.fleet-local/catalog", "fleet/*/.fleet-local/sieves",
}

// damageCaches kills a node, and then deletes, cuts short or overwrites part of each cache.
func (b blow) damageCaches() bool {
	_, _ = b.victim.Run("search", "m00-1") // some are made only on demand
	allow := b.crash()
	for _, pattern := range caches {
		for _, top := range must(filepath.Glob(filepath.Join(b.victim.Dir, pattern))) {
			if b.dice.IntN(4) == 0 {
				_ = os.RemoveAll(top) // a command may be at work in it
			}
			_ = filepath.WalkDir(top, func(path string, _ fs.DirEntry, _ error) error {
				if data, _ := os.ReadFile(path); len(data) > 0 {
					_ = os.WriteFile(path, b.damage(data), 0o600)
				}
				return nil
			})
		}
	}
	allow()
	b.restart(b.victim)
	return true
}

func (b blow) damage(data []byte) []byte {
	from := b.dice.IntN(len(data))
	switch b.dice.IntN(3) {
	case 0:
		return data[:from]
	case 1:
		for i := from; i < min(from+512, len(data)); i++ {
			data[i] = byte(b.dice.Uint32())
		}
	}
	return data
}

// moveTrain is no fault, but across a partition it makes two trains run.
func (b blow) moveTrain() bool {
	_, err := b.victim.Run("train", "move", pick(b.dice, b.confined()).Name, "--repo", topic)
	return err == nil
}
