package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/internal/proc"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
)

// delegate gets one chat message merged. The nodes, the records, the worktrees and
// the train are real, and only the agents are not.
func (s *story) delegate() {
	s.say("Now the lead. No model is used from here on: every agent is a STAND-IN that follows a\n# fixed script, so each node restarts with that in place of Claude Code or Codex.")
	s.makeRepos()
	for _, m := range []*scratch.Machine{s.laptop, s.devbox} {
		if s.err == nil {
			s.err = m.Down()
		}
		if s.err == nil { // or it would show up in the early morning
			_, s.err = m.Run("config", "set", "memory.refresh", "off")
		}
		if s.err == nil {
			_, s.err = standin.Up(m, nil, nil)
		}
		s.run(m, "repo", "add", "shop", "--unconfined")
	}
	s.await(s.laptop, "devbox: ", "machines")
	s.run(s.devbox, "lead", "start")
	s.await(s.laptop, "Nothing is open", "chat", "--history")

	s.say("One message, from the other machine.")
	s.run(s.laptop, "chat", "add CSV export", "--wait", "--timeout", patience.String())
	s.run(s.laptop, "chat", "1 rec", "--wait", "--timeout", patience.String())

	s.say("The workers commit, the train reviews and tests, and the lead is woken as changes land.")
	s.await(s.laptop, "is merged", "chat", "--history")
	s.run(s.laptop, "chat", "--history", "--last", "1")
	s.await(s.laptop, "closed", "orders")
	s.run(s.laptop, "orders")
	s.run(s.laptop, "decisions")
	s.print("laptop$ git log --format=%%s origin/main\n%s", s.shell(s.laptop, "cd shop && git fetch -q && git log --format=%s origin/main"))
}

func (s *story) makeRepos() {
	remote := proc.Quote(filepath.Join(filepath.Dir(s.laptop.Dir), "shop.git"))
	s.shell(s.laptop, `git init -q --bare -b main `+remote+` && git init -q -b main shop && cd shop && mkdir .fleet &&
		echo 'check: ls *.txt' >.fleet/train.yml && git add . && git -c user.name=Demo -c user.email=demo@example.com commit -qm 'Open the shop' &&
		git remote add origin `+remote+` && git push -qu origin main`)
	s.shell(s.devbox, "git clone -q "+remote+" shop")
}

func (s *story) shell(on *scratch.Machine, script string) string {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = on.Dir, on.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("%s: %w: %s", script, err, strings.TrimSpace(string(output))))
	}
	return string(output)
}
