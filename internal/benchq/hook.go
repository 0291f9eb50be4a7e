package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A hooked is rx in a conversation of Claude Code, for which this process stands in.
type hooked struct {
	*fleetMailer
	event string // a file, as a pipe would add a goroutine to what is timed
}

func (b *bench) hooked(m *fleetMailer, join bool) hooked {
	h := hooked{m, filepath.Join(b.dir(), "event.json")}
	check(os.WriteFile(h.event, fmt.Appendf(nil, `{"hook_event_name":"PostToolUse","session_id":"bench","cwd":"/","tool_name":"Bash",`+
		`"tool_input":{"command":"go test ./..."},"tool_response":{"stdout":%q}}`, strings.Repeat(body, 5)), 0o600))
	if join {
		timed(h.inConversation("join", "--as", "rx"))
		h.hook() // starts the turn
	}
	return h
}

func (h hooked) inConversation(args ...string) *exec.Cmd {
	cmd := h.command(args...)
	cmd.Env = append(cmd.Env, "CLAUDE_CODE_SESSION_ID=bench", "CLAUDE_PID="+strconv.Itoa(os.Getpid()))
	return cmd
}

func (h hooked) hook() time.Duration {
	event := must(os.Open(h.event))
	defer event.Close()
	cmd := h.inConversation("hook")
	cmd.Stdin = event
	return timed(cmd)
}

// deliver checks its own work, since a hook exits 0 whatever happens.
func (h hooked) deliver() time.Duration {
	id := h.fill(1)[0]
	event, output := must(os.Open(h.event)), must(os.Create(h.event+".out"))
	defer event.Close()
	defer output.Close()
	cmd := h.inConversation("hook")
	cmd.Stdin, cmd.Stdout = event, output
	took := timed(cmd)
	if !strings.Contains(string(must(os.ReadFile(output.Name()))), id) {
		panic("the hook delivered nothing")
	}
	emptyInbox(h.fleetMailer)
	return took
}

func (b *bench) hook() {
	long, _ := b.withHistory(longHistory)
	outside, fresh, old := b.hooked(b.newFleet(10), false), b.hooked(b.newFleet(10), true), b.hooked(long, true)
	table("`fleet hook` after a tool call", "Median", "Hook", "Empty Go program", "Ratio")
	compare := func(name string, hook trial) {
		samples := race(b.runs, hook, b.emptyProgram())
		row(name, ms(samples[0].median()), ms(samples[1].median()), ratio(samples[0].median(), samples[1].median()))
	}
	compare("In a conversation that has not joined", outside.hook)
	compare("Nothing to deliver", fresh.hook)
	compare("Nothing to deliver, 100,000 handled", old.hook)
	compare("Delivering one message, 100,000 handled", old.deliver)

	if runtime.GOOS == "linux" {
		rest, waker := fresh.inConversation("hook"), fresh.inConversation("hook", "--wait")
		const stop = `{"hook_event_name":"Stop","session_id":"bench"}`
		rest.Stdin, waker.Stdin = strings.NewReader(stop), strings.NewReader(stop)
		timed(rest)
		waiting("waker", waker)
	}
}

// wake needs the test rig, so its timing is a Go benchmark, in package hook.
func (b *bench) wake() {
	runs := fmt.Sprintf("-benchtime=%dx", max(5, b.runs/10))
	output, err := exec.Command("go", "test", "./internal/hook", "-run=^$", "-bench=^BenchmarkWake$", "-v", runs).CombinedOutput()
	if err != nil {
		panic(fmt.Errorf("%w\n%s", err, output))
	}
	medians := map[string]time.Duration{}
	fields := strings.Fields(string(output))
	for i, unit := range fields {
		if name, ok := strings.CutPrefix(unit, "ns/"); ok {
			medians[name] = time.Duration(must(strconv.ParseFloat(fields[i-1], 64)))
		}
	}
	table("Waking an idle Claude Code", "Until its request reaches the model", "Median")
	row("From the start of `fleet send`", ms(medians["mail"]))
	row("From Enter on a typed prompt", ms(medians["typed"]))
	if len(medians) == 0 {
		fmt.Println("\nThis needs tmux, and the tools that .ci/install-agents installs.")
	}
}
