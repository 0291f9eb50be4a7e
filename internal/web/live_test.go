package web_test

import (
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/testbin"
)

func TestATabComesBackAfterARestart(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.Start()
	r.serveToStay()
	b := r.open("chat")
	b.outage = true
	b.fill(".composer textarea", "Half a thought")
	first := r.server.URL
	r.server.Kill()
	b.await(`document.querySelector("#offline").checkVisibility()`)
	b.enter(0)
	b.sees(".outcome .error", "out of reach")

	// Another program takes the port, and is told nothing.
	listener, err := net.Listen("tcp", first.Host)
	r.Must(err)
	var tried atomic.Int32
	impostor := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Empty(t, request.Header.Get("Authorization"), "in a request for %s", request.URL)
		conn, err := new(websocket.Upgrader).Upgrade(w, request, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		var challenge, more string
		if conn.ReadJSON(&challenge) == nil && conn.WriteJSON(map[string]string{"run": "1", "proof": "00"}) == nil {
			assert.Error(t, conn.ReadJSON(&more), "the tab went on")
			assert.NotContains(t, challenge, first.Fragment)
			tried.Add(1)
		}
	})}
	go func() { _ = impostor.Serve(listener) }()
	testbin.Eventually(t, "the tab has tried the impostor", func() bool { return tried.Load() > 0 })
	r.Must(impostor.Close())

	r.Fleet("chat", "Said while it was down")
	r.serve()
	assert.Equal(t, first, r.server.URL)
	b.sees(".message", "Said while it was down")
	b.holds(".composer textarea", "Half a thought")
	b.do(chromedp.Reload())
	b.await(`document.querySelector(".composer textarea")?.value === "Half a thought"`)

	// The answer to a message is lost, and it is sent again to another run of the server.
	b.eval(`((real) => globalThis.fetch = async (address, options) => {
		const response = await real(address, options);
		if (options.method !== "POST") return response;
		globalThis.fetch = real;
		throw new TypeError("lost");
	})(fetch)`)
	b.click("#say-send", "")
	b.sees(".outcome .error", "acts only once")
	r.server.Kill()
	r.serve()
	b.do(chromedp.Reload())
	b.click("#say-send", "")
	b.await(`!document.querySelector(".composer textarea").value`)
	r.Counts(r.Fleet("chat", "--history"), "Half a thought", 1)

	r.server.Kill()
	r.serve("--new-token")
	b.await(`document.querySelector("#shut").checkVisibility()`)
	b.eval(`location.hash = %s`, r.server.URL.Fragment)
	b.await(`document.querySelector("main").checkVisibility() && !location.hash`)
}

func TestALiveUpdateDisturbsNothing(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.Start()
	r.Fleet("chat", "The first words"+strings.Repeat("\n\nand more", 60))
	b := r.open("chat")
	for range 7 { // more than a browser has connections for
		another := newTab(t, b.ctx)
		another.load(r.server.At("/shop/machines"))
		another.sees("main", "laptop")
	}
	const atEnd = `((log) => log.scrollHeight - log.scrollTop - log.clientHeight < 2)(document.querySelector("#log"))`
	r.Fleet("chat", "Second")
	b.sees(".message", "Second")
	b.await(atEnd)

	b.click("#switcher summary", "")
	b.eval(`(document.querySelector("#log").scrollTop = 100, getSelection().selectAllChildren(document.querySelector(".message p")))`)
	r.Fleet("chat", "Third")
	b.sees(".message", "Third")
	assert.Equal(t, `[100,"The first words",true]`, b.eval(`[document.querySelector("#log").scrollTop, getSelection().toString().trim(), document.querySelector("#switcher").open]`))

	b.fill(".composer textarea", "ac")
	b.eval(`document.activeElement.setSelectionRange(1, 1)`)
	r.Fleet("chat", "Fourth")
	b.sees(".message", "Fourth")
	b.write("b")
	b.holds(".composer textarea", "abc")
}

func TestEveryPageOfAnEmptyFleetFitsAPhone(t *testing.T) {
	needChromium(t)
	r := newRig(t)
	r.Env = r.Env[:len(r.Env)-1]
	r.Shell("rm -r " + r.Path("shop"))
	r.serve()
	b := newTab(t, needChromium(t), chromedp.WithNewBrowserContext())
	b.do(chromedp.EmulateViewport(360, 700))
	b.load(r.server.URL.String())
	b.fill("#first-fleet input", "shop")
	b.enter(0)
	b.sees("main", "fleet repo add")
	b.visit("machines")
	b.click("#up button", "Start it")
	b.seesNo("#up", "")
	for page := range strings.FieldsSeq("needs chat agents spawn clean train timeline usage mail files search machines standing prompts prompt?id=lead.wake instructions memory turns profiles") {
		b.visit(page)
		b.seesNo("h1", "That cannot be shown")
		assert.Equal(t, `{"spills":false,"unnamed":[],"shadowing":[]}`, b.eval(`({
			spills: [document.body, document.querySelector("main")].some((each) => each.scrollWidth > each.clientWidth),
			unnamed: [...document.querySelectorAll("#app :is(a, button, input:not([type=hidden]), select, textarea)")]
				.filter((each) => !each.matches("a, button") ? !each.ariaLabel && !each.labels.length : !each.textContent.trim() && !each.ariaLabel).map((each) => each.outerHTML),
			shadowing: [...document.querySelectorAll("form [name]")].map((each) => each.name).filter((name) => name in HTMLFormElement.prototype && name !== "id" && name !== "name"),
		})`), page)
	}
}
