package web_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/standin"
)

func TestAnAgentOnAnotherMachine(t *testing.T) {
	r := newWorkingRig(t, "")
	devbox := nodetest.New(t, "devbox")
	devbox.ConfigureForWork()
	standin.Start(devbox)
	r.Must(r.Invite(devbox.Machine))
	devbox.Shell("git clone -q " + filepath.Join(r.Dir, "remote.git") + " shop")
	devbox.Fleet("repo", "add", "shop", "--unconfined")

	b, latch := r.open("agents"), standin.NewLatch(t)
	b.click(".empty a", "Spawn an agent")
	b.choose("#spawn [name=on]", "devbox")
	b.fill("#spawn [name=name]", "Bad Name")
	prompt := "Add it\n@sh echo refunds >new.txt && git add . && git commit -qm new\n@say Now the tests" + latch.Tool()
	b.fill("#spawn [name=prompt]", prompt)
	b.click("#spawn button", "Spawn")
	b.sees(".outcome .error", "Bad Name")
	b.holds("#spawn [name=prompt]", prompt)
	b.fill("#spawn [name=name]", "api")
	b.click("#spawn button", "Spawn")
	b.sees("#output [data-who=agent]", "Now the tests")
	b.sees("#output [data-who=tool]", "gate")
	b.sees("#facts", "devbox")
	b.sees("#facts .fill", "12%")

	b.say("Take this back", 0)
	b.sees(".steer", "queued")
	b.click(".steer button", "Withdraw")
	b.sees(".steer .badge", "withdrawn")
	b.say("Hurry\n@say hurried", ctrl)
	b.sees("#output [data-who=agent]", "hurried")
	b.sees(".steer .badge", "acknowledged")
	r.Says(r.Fleet("steers"), "withdrawn", "acknowledged")

	b.click(".tabs a", "Diff")
	b.sees("#diff summary", "new.txt")
	b.sees("#diff .diff ins", "+refunds")
	b.click(".tabs a", "What it was told")
	b.sees("#told pre", "Add it")
	b.click(".tabs a", "Reports")
	b.sees("#reports .report", "hurried")

	b.say("More"+latch.Tool(), 0)
	b.sees("#state", "running")
	b.click("#stop", "")
	b.sees("#state", "stopped")
	b.click("#resume", "")
	b.sees("#state", "done")

	b.visit("agents")
	visited := b.eval("history.length")
	b.fill("#filter input", "web")
	b.sees(".empty", "No agent matches")
	b.fill("#filter input", "AP")
	b.sees("#machine-devbox tr", "$0.")
	b.write("I") // the box has kept the focus
	b.await(`location.search === "?q=API"`)
	assert.Equal(t, visited, b.eval("history.length"))
	b.visit("usage")
	b.sees(".card", "By machine")
	b.sees(".item", "devbox")
	b.sees("#spend .figure", "$0.")
	b.seesNo("#spend .figure", "$0.00")
	b.fill("#budget input", "lots")
	b.enter(0)
	b.sees(".outcome .error", "not an amount of dollars")
	b.fill("#budget input", "7.50")
	b.enter(0)
	b.sees("#budgets", "of $7.50")
	assert.Contains(t, r.Fleet("config", "get", "budgets.shop.daily"), "7.5")

	b.visit("clean")
	b.sees("#worktree-api", "not pushed")
	b.click("#worktree-api button", "Discard")
	b.confirm()
	b.sees(".empty", "Nothing to clean up")

	b.visit("machines")
	b.await(find+`.textContent.includes("online")`, "section.card", "devbox")
	b.await(find+`.textContent.includes("To syncnothing")`, "section.card", "devbox")
	r.Must(devbox.Down())
	b.await(find+`.textContent.includes("Last seen")`, "section.card", "devbox")
}

func TestTheTrainAndTheTimeline(t *testing.T) {
	latch := standin.NewLatch(t)
	r := newWorkingRig(t, "echo testing; until [ -e "+string(latch)+" ]; do sleep 0.1; done")
	b := r.open("train")
	b.sees(".empty", "No train runs yet")
	r.spawn("api", "@sh touch a && git add . && git commit -qm a"+call("report", "result", "ready", "summary", "Done"))
	b.sees(".car .chip", "approved")
	b.sees(".car .badge", "checking")
	b.sees(".stacks .running text", "")

	r.Shell("cd shop && git checkout -qb docs && touch d && git add . && git commit -qm d")
	b.fill("#board [name=branch]", "docs")
	b.enter(0)
	b.sees(".legend", "the base and 2 changes")
	b.click(`form:has([value=docs]) button`, "Hold")
	b.sees(".car .badge", "held")
	b.click(`form:has([value=docs]) button`, "Release")
	b.seesNo(".car .badge", "held")
	b.click(`form:has([value=docs]) button`, "Drop")
	b.confirm()
	b.sees("#ended-shop", "dropped by person")

	b.click(".car a", "fleet/api")
	b.sees("[id^=review-]", "One nit")
	latch.Open()
	b.sees(".top .badge", "landed")
	b.sees("[id^=check-] pre", "testing")

	b.visit("timeline")
	for _, occupation := range []string{"working", "waiting", "review", "check"} {
		b.sees("#lane-api rect."+occupation, occupation+" for ")
	}
	b.seesNo("[id^=lane-review]", "")
}
