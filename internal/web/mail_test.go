package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/bench/aged"
)

func (r *rig) send(subject, body string) (id string) {
	return strings.Fields(r.Fleet("send", "--as", "ann", "--to", "bob", "--type", "question", "--subject", subject, "--body", body))[1]
}

func (r *rig) joinTwo() {
	r.Fleet("join", "--as", "ann")
	r.Fleet("join", "--as", "bob")
}

func TestMail(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.joinTwo()
	b := r.open("mail")
	b.sees(".empty", "No mail yet")
	r.MustPipe("# The plan\n\nA needle.", "context", "put", "--as", "ann", "plan")
	id := r.send("Which port?", "See context/ann--plan.md")
	b.click(".thread.open", "Which port?")
	b.sees(".receipts", "bob sent")
	r.Fleet("inbox", "--as", "bob")
	b.sees(".receipts", "bob seen")
	r.Fleet("reply", "--as", "bob", id, "--body", "The needle is 8080")
	b.sees(".receipts", "bob answered")
	b.sees(".letter", "8080")
	b.click(".letter .chip", "ann--plan")
	b.sees("main .md h1", "The plan")
	assert.Equal(t, `"# The plan\n\nA needle."`, b.eval(`import("/-/link.js").then(async (link) => (await link.request(document.querySelector("[download]").href)).text())`))

	b.eval(`history.go(-2)`)
	b.sees(".thread .chip", "2")
	b.do(chromedp.KeyEvent("/"))
	b.fill("#search :focus", "NEEDLE")
	b.enter(0)
	b.sees("#hits", "8080")
	b.sees("#hits", "ann--plan")

	// Paging meets every message once, packed or not.
	_, err := aged.Mail(r.Ledger("shop").Fleet, []string{"ann", "bob"}, 150)
	r.Must(err)
	b.visit("mail")
	assert.Equal(t, "152", b.eval(`import("/-/page.js").then(async (page) => {
		for (let total = 0; ; ) {
			for (const thread of document.querySelectorAll(".thread")) total += Number(thread.querySelector(".chip")?.textContent ?? 1);
			const older = document.querySelector(".pager [href*=before]");
			if (!older) return total;
			page.go(older.href);
			await page.refresh();
		}
	})`))
}

func TestHostileTextStaysText(t *testing.T) {
	r := newWorkingRig(t, "")
	lure := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { t.Errorf("the page fetched %s", request.URL) }))
	defer lure.Close()
	line := fmt.Sprintf(`"'></textarea></pre><script>pwned=1</script><img src=%s/a onerror="pwned=1"><form id=lock> {{.}} `+
		`![pic](%[1]s/b) [click](javascript:pwned=1) [here](/shop/do/stop) <javascript:pwned=1> &#x202E;`+"\u202e\x1b[2J", lure.URL)
	r.joinTwo()
	id := r.send(strings.ReplaceAll(line, "\x1b", ""), line+"\n\n<style>*{display:none}</style>\n\n```\"><script>\ncode\n```")
	r.MustPipe(line, "context", "put", "--as", "ann", "plan")
	r.Fleet("status", "--as", "ann", "busy", "--task", strings.ReplaceAll(line, "\x1b", ""))
	r.Fleet("chat", "--from", "ci", line)
	r.spawn("api", "@say "+line+"\n@ask plan "+line)
	r.AwaitOutput("plan", "needs")

	b := r.open("needs")
	for _, page := range []string{"needs", "chat", "agents", "agent?name=api", "agent?name=api&tab=told", "mail", "thread?id=" + id, "search?q=script", "file?name=ann--plan", "agent?name=<script>pwned=1</script>"} {
		b.visit(page)
		b.sees("main", "<script>pwned=1</script>")
		assert.Equal(t, `{"planted":[],"links":[],"hidden":false}`, b.eval(`({
			pwned: globalThis.pwned,
			planted: [...document.querySelectorAll("main :is(script, img, style, iframe, [onerror], #lock)")].map((each) => each.outerHTML),
			links: [...document.querySelectorAll(".md a")].filter((a) => !a.href.startsWith(%s) || a.rel !== "noopener noreferrer").map((a) => a.href),
			hidden: /[\u202e\x1b]/.test(document.body.textContent),
		})`, lure.URL), page)
	}
}
