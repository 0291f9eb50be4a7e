package plan

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the scenario files")

// A scenario file is commands, each followed by what the planner did, indented.
// See world for how commits are named.
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			w, got := newWorld(), ""
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, " ") {
					continue
				}
				got += line
				if verb, argument, _ := strings.Cut(strings.TrimSpace(line), " "); verb != "" && verb != "#" {
					w.trace = nil
					w.obey(t, verb, argument)
					w.act()
					for _, event := range w.trace {
						got += "    " + event + "\n"
					}
				}
			}
			if *update {
				err = os.WriteFile(file, []byte(got), 0o644)
			} else if got != string(want) {
				err = fmt.Errorf("the planner did this instead (-update accepts it):\n%s", got)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func (w *world) obey(t *testing.T, verb, argument string) {
	number, _ := strconv.Atoi(argument)
	switch verb {
	case "slots":
		w.Slots = number
	case "batch":
		w.Batch = number
	case "board", "board-unreviewed":
		w.board(argument, verb == "board")
	case "board-settings":
		w.board(argument, true)
		w.edit(argument, func(c *Change) { c.Last = true })
	case "approve":
		w.edit(argument, func(c *Change) { c.Approved = true })
	case "remove":
		w.remove(argument)
	case "fails":
		w.fails = append(w.fails, argument)
	case "cures":
		w.cures = argument
	case "flake":
		w.flakes[argument] = 1
	case "machine":
		w.broken = argument == "breaks"
	case "doubt":
		w.Doubt()
	case "outside":
		w.Reset(w.Base + argument)
	case "finish":
		for _, run := range w.running() {
			if argument == "" || slices.Contains(strings.Fields(argument), run.Tip()) {
				w.finish(run)
			}
		}
	default:
		t.Fatalf("unknown command %q", verb)
	}
}

// drain ends the checks of each round in a random order, and plans after each
// one, as happens when they take nearly the same time.
func (w *world) drain(t *testing.T, random *rand.Rand) {
	t.Helper()
	for w.act(); len(w.running()) > 0; w.rounds++ {
		if w.rounds > 500 {
			t.Fatalf("it never ends:\n%s", strings.Join(w.trace, "\n"))
		}
		round := w.running()
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		for _, run := range round {
			w.finish(run)
			if w.act(); len(w.running()) > w.Slots {
				t.Fatalf("%d checks run in %d slots", len(w.running()), w.Slots)
			}
		}
	}
}

const sixteen = "abcdefghijklmnop"

func TestOneBadChangeOfSixteenTakesAtMostFourRounds(t *testing.T) {
	for _, bad := range strings.Split(sixteen, "") {
		for seed := range uint64(30) {
			w := newWorld()
			w.fails = []string{bad}
			w.board(sixteen, true)
			w.drain(t, rand.New(rand.NewPCG(seed, 0)))
			if w.rounds > 4 || len(w.Base) != 16 || !slices.Equal(w.rejected, []string{bad}) {
				t.Fatalf("%s is bad, seed %d: %d rounds\n%s", bad, seed, w.rounds, strings.Join(w.trace, "\n"))
			}
		}
	}
}

func TestEveryQueueEndsWithOnlyTheGuiltyRejected(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		w := newWorld()
		w.Slots, w.Batch = 1+random.IntN(6), 1+random.IntN(20)
		letter := func() string { return string(sixteen[random.IntN(16)]) }
		for range random.IntN(6) {
			w.fails = append(w.fails, letter()+strings.Repeat(letter(), random.IntN(2)))
		}
		w.board(sixteen, random.IntN(2) == 0)
		for _, i := range random.Perm(16) {
			w.edit(sixteen[i:i+1], func(c *Change) { c.Approved = true })
			if w.act(); random.IntN(3) == 0 {
				w.drain(t, random)
			}
		}
		w.drain(t, random)
		innocent := slices.ContainsFunc(w.rejected, func(id string) bool { return !w.bad(w.Base + id) })
		if len(w.Changes) > 0 || w.bad(w.Base) || innocent || len(w.Base)-1+len(w.rejected) != 16 {
			t.Fatalf("seed %d, failing %v: left %v\n%s", seed, w.fails, w.Changes, strings.Join(w.trace, "\n"))
		}
	}
}
