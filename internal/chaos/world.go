package main

import (
	"crypto/ed25519"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh/agent"

	"github.com/fleetfs/fleet/internal/chaos/cast"
	"github.com/fleetfs/fleet/internal/chaos/diary"
	"github.com/fleetfs/fleet/internal/chaos/stage"
)

const (
	topic         = "shop"
	remoteAddress = "127.0.0.2:9418"
)

// A world is the machines of a run, their links and their git remote.
type world struct {
	plan
	dir      string
	diary    diary.Diary
	machines []*stage.Machine
	links    []link
	harmed   sync.Map     // by machine, the lock of the faults that come alone
	sent     atomic.Int64 // messages that the mailers are through with
}

// A link leads from a machine to another, or for nil, to the git remote.
type link struct {
	*stage.Link
	from, to *stage.Machine
}

func (w *world) path(names ...string) string { return filepath.Join(w.dir, filepath.Join(names...)) }
func (w *world) remote() string              { return w.path("outside", "shop.git") }

// confined returns the machines that can host a reviewer. The last runs its
// agents with no sandbox, so that both ways of ending processes are tried.
func (w *world) confined() []*stage.Machine { return w.machines[:len(w.machines)-1] }

func (w *world) build() {
	check(stage.MountDisk(w.path("outside")))
	w.diary = diary.Diary(w.path("outside", "diary"))
	check(os.Mkdir(string(w.diary), 0o700))
	check(os.Setenv(diary.Variable, string(w.diary)))
	w.serveGit()
	keys := w.serveKey()
	for i, name := range []string{"ash", "birch", "cedar", "elm", "fir"}[:w.size] {
		m := must(stage.NewMachine(w.path("bin"), w.dir, name, i))
		m.Env = append(m.Env, diary.Variable+"="+string(w.diary), "SSH_AUTH_SOCK="+keys)
		w.machines = append(w.machines, m)
	}
	for _, m := range w.machines {
		w.links = append(w.links, link{must(m.Connect(nil, remoteAddress)), m, nil})
		for _, other := range w.machines {
			if other != m {
				w.links = append(w.links, link{must(m.Connect(other, other.Address)), m, other})
			}
		}
	}
	first := w.machines[0]
	for i, m := range w.machines {
		w.furnish(m, i)
		if m == first {
			must(m.Run("init", topic))
			must(m.Run("key", "create", "--ssh-agent"))
		} else {
			must(m.Run("pair", strings.TrimSpace(must(first.Run("invite"))), "--timeout", "120"))
		}
	}
	for number := range w.mailers {
		must(w.homeOf(number).Run("join", "--as", cast.MailerName(number)))
	}
	w.await("every machine to know the others", func() (missing []string) {
		for _, m := range w.machines {
			if hosts, _ := m.Run("machines"); strings.Count(hosts, "actor") < len(w.machines) || strings.Contains(hosts, "offline") {
				missing = append(missing, m.Name+" has "+hosts)
			} else if cards, _ := os.ReadDir(m.Path(topic + "/agents")); len(cards) < w.mailers {
				missing = append(missing, m.Name+" lacks cards")
			}
		}
		return missing
	})
	must(first.Run("lead", "start", "--tool", "opencode"))
	must(first.Run("train", "move", "--repo", topic))
}

func (w *world) homeOf(mailer int) *stage.Machine { return w.machines[mailer%len(w.machines)] }

func (w *world) furnish(m *stage.Machine, number int) {
	self := w.path("bin", "chaos")
	settings := [][2]string{
		{"sync.listen", m.Address}, {"confine.write", string(w.diary)}, {"notify.desktop", "false"}, {"memory.refresh", "off"}, {"agents.max", "4"},
		{"tools.actor.command", self + " acp"}, {"profiles.default.tool", "actor"},
		{"tools.opencode.command", self}, // a lead needs a tool that fleet knows
	}
	if number > 0 { // the first keeps the default, so that some steers do expire
		settings = append(settings, [2]string{"steer.expiry", "24h"})
	}
	for _, setting := range settings {
		must(m.Run("config", "set", setting[0], setting[1]))
	}
	clone := exec.Command("sh", "-ec", `git config --global user.name "$0"; git config --global user.email "$0@example.com"; git clone -q "$1"`, m.Name, "git://"+remoteAddress+"/shop.git")
	clone.Stderr = os.Stderr
	check(m.Start(clone))
	check(clone.Wait())
	must(m.Run("up"))
	must(m.Run("repo", "add", "shop", fmt.Sprint("--unconfined=", number == w.size-1)))
}

func (w *world) serveGit() {
	w.shell(`git init -q --bare -b main shop.git
		git -C shop.git config core.logAllRefUpdates true
		git -C shop.git config gc.auto 0
		git init -q -b main first; cd first; mkdir .fleet
		echo 'check: chaos check' > .fleet/train.yml
		git add .; git commit -qm 'Begin'; git push -q ../shop.git main`)
	host, port, _ := net.SplitHostPort(remoteAddress)
	daemon := exec.Command("git", "daemon", "--listen="+host, "--port="+port, "--export-all", "--enable=receive-pack", "--max-connections=0", "--base-path="+w.path("outside"))
	check(daemon.Start())
	w.await("the git remote", func() []string {
		if output, err := exec.Command("git", "ls-remote", "git://"+remoteAddress+"/shop.git").CombinedOutput(); err != nil {
			return []string{string(output)}
		}
		return nil
	})
}

// shell runs a script beside the git remote.
func (w *world) shell(script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Stderr = w.path("outside"), os.Stderr
	cmd.Env = append(os.Environ(), "GIT_AUTHOR_NAME=chaos", "GIT_COMMITTER_NAME=chaos", "EMAIL=chaos@example.com")
	check(cmd.Run())
}

// serveKey is the person's ssh-agent, which holds the approval key.
func (w *world) serveKey() (socket string) {
	_, key, _ := ed25519.GenerateKey(nil)
	keys := agent.NewKeyring()
	check(keys.Add(agent.AddedKey{PrivateKey: key}))
	listener := must(net.Listen("unix", w.path("outside", "ssh-agent")))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_ = agent.ServeAgent(keys, conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// await waits until nothing is missing, and fails the run if that never comes.
func (w *world) await(what string, missing func() []string) {
	if left := w.wait(missing); len(left) > 0 {
		check(fmt.Errorf("waited %v for %s:\n%s", w.patience, what, excerpt(left)))
	}
}

// wait returns what is still missing when patience ends.
func (w *world) wait(missing func() []string) []string {
	start, told := time.Now(), time.Now()
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		asked := time.Now()
		left := missing()
		if len(left) == 0 || time.Since(start) > w.patience {
			return left
		} else if time.Since(told) > time.Minute {
			say("still waiting:\n%s", excerpt(left))
			told = time.Now()
		}
		time.Sleep(max(pause, time.Since(asked)))
	}
}

func excerpt(lines []string) string {
	const most = 8
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprint("and ", len(lines)-most, " more"))
	}
	return "\t" + strings.Join(lines, "\n\t")
}
