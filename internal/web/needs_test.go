package web_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAnswering(t *testing.T) {
	r := newWorkingRig(t, "")
	r.Fleet("init", "blog")
	b := r.open("mail")
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: "notifications"}, Setting: cdpbrowser.PermissionSettingGranted,
		BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	})
	require.NoError(t, err)
	b.eval(`(globalThis.raised = [], globalThis.Notification = new Proxy(Notification, {construct: (real, given) => (raised.push(given[0]), new real(...given))}), 0)`)

	r.spawn("painter", "@ask question Which colour?", "--dir", r.Path("blog"))
	b.sees("#nav .count", "1")
	r.spawn("builder", "@ask permission rm -r **build**")
	b.sees("#nav .count", "2")
	r.spawn("planner", "@ask plan Do it in **two** steps")
	b.await(`document.title.startsWith("(3)")`)
	assert.Equal(t, `["blog: painter (question)","shop: builder (permission)","shop: planner (plan)"]`, b.eval(`raised`))

	b.do(chromedp.KeyEvent("gn"))
	b.sees(".need", "in blog")
	assert.Equal(t, `["question","permission","plan"]`, b.eval(`[...document.querySelectorAll(".need")].map((need) => need.dataset.kind)`))
	b.sees("[data-kind=permission] pre", "rm -r **build**")
	b.sees("[data-kind=plan] strong", "two")

	// What is typed, and where, outlasts the answers to the others.
	b.fill("[data-kind=plan] textarea", "Make it")
	b.click("[data-kind=question] button", "blue")
	b.seesNo("[data-kind=question]", "")
	r.AwaitOutput("blue", "logs", "painter", "--dir", r.Path("blog"))
	b.write(" one step")
	b.click("[data-kind=plan] button", "Approve plan")
	b.sees("[data-kind=plan] .outcome .error", "an approval takes no conditions")
	b.holds("[data-kind=plan] textarea", "Make it one step")
	b.await(`!document.querySelector("[aria-busy]")`)
	b.enter(0)
	r.AwaitOutput("Allow:false Text:Make it one step", "logs", "planner")

	b.seesNo("[data-kind=plan]", "")
	b.do(chromedp.KeyEvent("j"))
	b.enter(0)
	b.enter(0)
	b.sees("#calm", "Nothing needs you")
	r.AwaitOutput("Allow:true", "logs", "builder")
}

func TestAPromptInATerminal(t *testing.T) {
	r := newRig(t)
	r.Fleet("init", "blog")
	r.Fleet("join", "--as", "api")
	r.Env = slices.DeleteFunc(r.Env, func(each string) bool { return strings.HasPrefix(each, "FLEET_DIR=") })
	b := r.open("needs")
	b.load(r.server.At("/"))
	b.sees("#switcher summary", "shop")
	b.sees("#calm", "Nothing needs you")

	r.AskInTerminal("shop", "api")
	b.sees("[data-kind=terminal] pre", "to allow Bash")
	b.sees("[data-kind=terminal]", "own terminal")
	assert.Equal(t, "0", b.eval(`document.querySelectorAll(".need form").length`))
	need := nodetest.Get[[]ops.Need](r, "needs", "--fleet", "shop")[0]
	r.Refuses("answer it there", "answer", need.ID, "allow", "--fleet", "shop")

	b.do(chromedp.EmulateViewport(360, 700))
	b.click(".need a", "api")
	b.await(`document.querySelector("#c-api")?.innerText.includes("to allow Bash")`)
	r.Fleet("status", "--as", "api", "--fleet", "shop", "busy")
	b.seesNo("#nav .count", "")
}

func TestGettingAboutOnAPhone(t *testing.T) {
	b := newRig(t).open("agents")
	b.do(chromedp.EmulateViewport(360, 700))
	b.sees(".empty", "No agents yet")
	b.seesNo(".notice", "no one has joined")
	b.visit("profiles")
	b.sees(".tabs [aria-current]", "Profiles")
	b.await(`document.querySelector(".tabs [aria-current]").getBoundingClientRect().right <= innerWidth`)
	b.click("#switcher summary", "shop")
	b.await(`document.querySelector("#switcher").open`)
	b.do(chromedp.KeyEvent("\x1b"))
	b.await(`!document.querySelector("#switcher").open`)
}

func TestApproving(t *testing.T) {
	r := newWorkingRig(t, "")
	r.Configure("lead.auto", "false")
	r.Fleet("lead", "start")
	ask := func(name string) string {
		r.Fleet("chat", "Go on"+call("gated_run", "command", "echo "+name+" | tee -a ran", "dir", "~", "class", "money", "reason", "To pay"), "--wait")
		return "echo " + name
	}
	b, other := r.open("needs"), r.open("needs")
	b.sees(".need pre", ask("first"))
	b.sees(".need", "fleet key create")
	r.MustPipe("open sesame\n", "key", "create")

	b.fill("[type=password]", "a guess")
	b.enter(0)
	b.sees(".outcome .error", "not the approval key's passphrase")
	b.fill("[type=password]", "open sesame")
	b.enter(0)
	b.sees("[id^=gate-] .badge", "succeeded")
	b.sees("#lock", "Lock the key")
	assert.NotContains(t, b.eval(`({...localStorage})`), "sesame")

	// The other browser has the token, and still cannot approve.
	other.sees(".need pre", ask("second"))
	other.sees("[type=password]", "")
	approve := `import("/-/link.js").then(async (link) => {
		const body = new FormData(document.querySelector("[id^=approve-]"));
		body.set("key", crypto.randomUUID());
		return (await (await link.request("do/approve", {method: "POST", body})).json()).error;
	})`
	assert.Contains(t, other.eval(approve), "locked in this browser")
	b.click(".need button", "Approve and run")
	testbin.Eventually(t, "both have run", func() bool { return testbin.FileHolds(filepath.Join(r.Dir, "ran"), "first\nsecond\n") })

	b.sees(".need pre", ask("third"))
	b.click("#lock button", "")
	b.sees("[type=password]", "")
	assert.Contains(t, b.eval(approve), "locked in this browser")
	b.click(".need summary", "Deny")
	b.fill(".need [name=reason]", "Not today")
	b.enter(0)
	b.sees("[id^=gate-]", "Not today")
	assert.Equal(t, "first\nsecond", r.Shell("cat ran"))

	r.Fleet("chat", "Go on"+call("request_secret", "name", "STRIPE_KEY", "reason", "To pay"), "--wait")
	b.fill("textarea.secret", "sk_hidden_value")
	assert.NotContains(t, b.eval(`({...localStorage})`), "sk_hidden")
	b.enter(0)
	b.sees("#calm", "")
	r.Says(r.Fleet("secret", "list"), "STRIPE_KEY on laptop: set")
	assert.Empty(t, testbin.FilesHolding(r.Root, "sk_hidden_value"))

	b.visit("chat")
	b.sees(".event", "STRIPE_KEY")
	b.seesNo(".event", "fleet deny")
}
