package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
)

type fleet struct {
	laptop, devbox, studio *scratch.Machine
	thread, draft          string
}

func newFleet(bin, dir string) *fleet {
	return &fleet{laptop: must(scratch.New(bin, dir, "laptop")), devbox: must(scratch.New(bin, dir, "devbox")), studio: must(scratch.New(bin, dir, "studio"))}
}

func (f *fleet) machines() []*scratch.Machine {
	return []*scratch.Machine{f.laptop, f.devbox, f.studio}
}

func (f *fleet) stop() {
	for _, m := range f.machines() {
		_ = m.Down()
	}
}

func (f *fleet) run(args ...string) string {
	return strings.TrimSpace(must(f.laptop.Run(append([]string{"--fleet", "shop"}, args...)...)))
}

func (f *fleet) await(text string, args ...string) {
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		output, _ := f.laptop.Run(append([]string{"--fleet", "shop"}, args...)...)
		if strings.Contains(output, text) {
			return
		} else if time.Now().After(deadline) {
			panic(fmt.Sprintf("fleet %s never showed %q, but:\n%s", args[0], text, output))
		}
	}
}

func shell(m *scratch.Machine, script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = m.Dir, m.Env, os.Stderr
	check(cmd.Run())
}

// The check never ends for a change that holds the file slow, so a queue forms.
const seed = `git init -q --bare -b main ../shop.git; git init -q -b main shop; cd shop; mkdir .fleet
echo 'check: echo "ok  shop/cart  0.41s"; ! ls broken 2>/dev/null && if ls slow* >/dev/null 2>&1; then sleep 3600; fi' >.fleet/train.yml
git add .; git -c user.name=Shop -c user.email=shop@example.com commit -qm 'Open the shop'
git remote add origin "$(cd ../../shop.git; pwd)"; git push -qu origin main`

func (f *fleet) setUp() {
	shell(f.laptop, seed)
	f.run("init")
	for _, m := range f.machines() {
		for _, setting := range [][]string{{"memory.refresh", "off"}, {"notify.desktop", "false"}, {"agents.max", "8"}, {"lead.auto", "false"}, {"budgets.shop.daily", "40"}} {
			must(m.Run("config", "set", setting[0], setting[1]))
		}
		must(standin.Up(m, nil, os.Stderr))
		if m != f.laptop {
			check(f.laptop.Invite(m))
			shell(m, "git clone -q ../shop.git shop")
		}
		must(m.Run("repo", "add", filepath.Join(m.Dir, "shop"), "--unconfined"))
		f.await(m.Name+": ", "machines")
	}
	shell(f.laptop, "echo 'a passphrase' | fleet key create >/dev/null; fleet init docs >/dev/null")
}

func (f *fleet) build() {
	f.setUp()
	f.run("lead", "start", "--on", "devbox")
	f.run("chat", "Accountants need their invoices as CSV. Add an export, and keep it fast for big shops.", "--wait")
	f.await("landed", "train")
	f.spawn("price-rounding", "laptop")
	f.await("rejected", "train")
	for _, name := range []string{"csv-stream", "tax-columns", "export-docs"} {
		f.spawn(name, "devbox")
		f.await(name, "train")
	}
	f.run("train", "hold", "export-docs")
	f.spawn("search-index", "studio")
	f.await("permission", "needs")
	f.run("chat", "Good. Ship it to staging once that has landed.", "--wait")
	for _, each := range [][2]string{{"flaky-tests", "studio"}, {"checkout-ui", "laptop"}, {"refunds-api", "laptop"}, {"deps-audit", "studio"}, {"image-resize", "studio"}} {
		f.spawn(each[0], each[1])
	}
	f.await("parked", "tasks")
	f.run("steer", "csv-button", "Put it next to Print, not in the menu.")
	f.correspond()
	f.author()
	shell(f.laptop, `echo 'Write commit subjects in the imperative.' | fleet instructions edit --file - >/dev/null`)
}

func (f *fleet) spawn(name, on string) {
	f.run("spawn", name, "--repo", "shop", "--on", on, "--model", "large", "--prompt", "Work on "+strings.ReplaceAll(name, "-", " "))
}

func (f *fleet) correspond() {
	f.run("join", "--as", "design", "--role", "design system", "--tool", "claude-code")
	f.run("join", "--as", "support", "--role", "reads the helpdesk", "--tool", "codex")
	send := func(from, to, kind, subject, body string) string {
		return strings.Fields(f.run("send", "--as", from, "--to", to, "--type", kind, "--subject", subject, "--body", body))[1]
	}
	shell(f.laptop, `printf '# Button sizes\n\n| Size | Height |\n|---|---|\n| small | 24 |\n| regular | 32 |\n' | fleet --fleet shop context put buttons --as design >/dev/null`)
	send("design", "support", "note", "New button sizes", "They are in context/design--buttons.md, and apply from today.")
	f.thread = send("support", "design", "question", "Where should Export go?", "Three customers looked for it under **Reports** this week. Is that where it will be?")
	f.run("reply", "--as", "design", f.thread, "--body", "On the invoice list, next to Print. I will add a link from Reports too.")
	send("support", "design", "task", "Empty state for the invoice list", "New shops see a blank table. It should say how to make a first invoice.")
}

func (f *fleet) author() {
	for _, entry := range []string{"morning-summary", "assistant", "bug-triage"} {
		var review struct{ Draft, Digest string }
		check(f.laptop.JSON(&review, "--fleet", "shop", "author", "--from", entry, "--review"))
		if f.draft = review.Draft; entry != "bug-triage" {
			f.run("author", review.Draft, "--save", "--review-digest", review.Digest)
		}
	}
	f.run("steer", "morning-summary", "Follow up on the staging deploy.", "--wait")
}

func (f *fleet) pages() map[string]string {
	pages := map[string]string{
		"agent": "agent?name=csv-button", "diff": "agent?name=csv-route&tab=diff", "told": "agent?name=csv-route&tab=told",
		"change": "change?repo=shop&branch=fleet/price-rounding", "thread": "thread?id=" + f.thread, "search": "search?q=button",
		"file": "file?name=design--buttons", "standing-agent": "standing-agent?name=morning-summary", "draft": "draft?id=" + f.draft, "prompt": "prompt?id=lead.wake",
	}
	for page := range strings.FieldsSeq("needs chat agents spawn clean train timeline usage mail files machines standing prompts instructions memory turns profiles") {
		pages[page] = page
	}
	return pages
}
