package main

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/scratch"
)

const patience = 90 * time.Second

// A story runs commands and prints them. After an error it does nothing more.
type story struct {
	out            io.Writer
	laptop, devbox *scratch.Machine
	err            error
}

// converse needs both machines to have the fleet, kept in step by any means.
func (s *story) converse() {
	s.say("An agent joins on each.")
	s.run(s.laptop, "join", "--as", "orch", "--orchestrator", "--role", "plans and reviews", "--tool", "claude-code")
	s.run(s.devbox, "join", "--as", "api", "--role", "payments API", "--tool", "codex")
	s.await(s.laptop, "api", "who")
	s.await(s.devbox, "orch", "who")
	s.run(s.laptop, "who")

	s.say("api waits at no cost. A task wakes it.")
	task := s.wake(s.devbox, "api", s.laptop, "send", "--as", "orch", "--to", "api", "--type", "task", "--subject", "Add partial refunds", "--body", "Done = the tests pass.")
	s.run(s.devbox, "inbox", "--as", "api")
	s.run(s.devbox, "done", "--as", "api", task)

	s.say("Its reply wakes orch.")
	s.wake(s.laptop, "orch", s.devbox, "reply", "--as", "api", task, "--body", "Done, in 9c1e2ab.")
	s.run(s.laptop, "inbox", "--as", "orch")
	s.run(s.laptop, "done", "--as", "orch", "--all")

	s.say("api takes a second task, runs low on context, and hands it over.")
	s.wake(s.devbox, "api", s.laptop, "send", "--as", "orch", "--to", "api", "--type", "task", "--subject", "Document refunds", "--body", "One page.")
	s.wake(s.laptop, "orch", s.devbox, "handoff", "--as", "api", "--to", "orch", "--topic", "refund-docs", "--goal", "A page on refunds", "--state", "Outline written", "--next", "Fill in the examples")
	s.run(s.laptop, "context", "get", "--wait", "--timeout", patience.String(), "api--handoff-refund-docs")
	s.await(s.laptop, "api (answered), orch (sent)", "sent", "--as", "orch")
	s.run(s.laptop, "sent", "--as", "orch")
}

func (s *story) say(text string) { s.print("\n# %s\n", text) }

func (s *story) print(format string, args ...any) {
	if s.err == nil {
		_, s.err = fmt.Fprintf(s.out, format, args...)
	}
}

func (s *story) prompt(on *scratch.Machine, args []string, suffix string) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = proc.Quote(arg)
	}
	s.print("%s$ fleet %s%s\n", on.Name, strings.Join(words, " "), suffix)
}

func (s *story) run(on *scratch.Machine, args ...string) (output string) {
	if s.prompt(on, args, ""); s.err == nil {
		output, s.err = on.Run(args...)
		s.print("%s", output)
	}
	return strings.TrimSpace(output)
}

// await repeats a command, unseen, until it prints some text.
func (s *story) await(on *scratch.Machine, text string, args ...string) {
	for deadline := time.Now().Add(patience); s.err == nil; time.Sleep(5 * time.Millisecond) {
		output, err := on.Run(args...)
		if strings.Contains(output, text) {
			return
		} else if time.Now().After(deadline) {
			s.err = fmt.Errorf("%s never showed %q, but %q (%w)", on.Name, text, output, err)
		}
	}
}

// wake has an agent wait while another machine sends, and returns the message's id.
func (s *story) wake(waiting *scratch.Machine, agent string, sending *scratch.Machine, send ...string) (id string) {
	args := []string{"watch", "--as", agent, "--once", "--timeout", patience.String()}
	if s.prompt(waiting, args, " &"); s.err != nil {
		return ""
	}
	var heard bytes.Buffer
	watch := waiting.Command(args...)
	watch.Stdout = &heard
	if s.err = watch.Start(); s.err != nil {
		return ""
	}
	s.await(waiting, "listening", "who")
	start := time.Now()
	sent := s.run(sending, send...)
	if s.err != nil {
		_ = watch.Process.Kill()
	}
	if err := watch.Wait(); s.err == nil {
		s.err = err
	}
	s.print("%s: %s  (%.1f ms from the start of the send)\n", waiting.Name, strings.TrimSpace(strings.SplitAfter(heard.String(), "\n")[0]), time.Since(start).Seconds()*1000)
	_, _ = fmt.Sscanf(sent, "sent %s", &id) // the next command fails without it
	return id
}
