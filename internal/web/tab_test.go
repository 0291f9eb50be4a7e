package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/web/browser"
)

// A tab fails its test on any error in its console, which is where Chromium also
// reports a breach of the content policy.
type tab struct {
	t   *testing.T
	ctx context.Context

	errors []string
	// outage excuses the errors of a server that is down.
	outage bool
}

// open is a new browser, at a page of shop and with the token.
func (r *rig) open(page string) *tab {
	if r.server == nil {
		r.serve()
	}
	tab := newTab(r.t, needChromium(r.t), chromedp.WithNewBrowserContext())
	tab.load(r.server.At("/shop/" + page + "#" + r.server.URL.Fragment))
	tab.sees("main", "")
	return tab
}

func newTab(t *testing.T, parent context.Context, options ...chromedp.ContextOption) *tab {
	ctx, cancel := chromedp.NewContext(parent, options...)
	tab, console, heard := &tab{t: t, ctx: ctx}, chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range console {
			if err != nil {
				return
			} else if message.Type == "error" || message.Type == chromedp.ConsoleException {
				tab.errors = append(tab.errors, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		if t.Failed() {
			text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			t.Logf("the page shows:\n%.4000s", text)
		}
		cancel()
		<-heard
		for _, text := range tab.errors {
			if lost := strings.Contains(text, "WebSocket connection") || strings.Contains(text, "net::ERR_"); !lost || !tab.outage {
				t.Errorf("the console has an error: %s", text)
			}
		}
	})
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(t, err)
	tab.do(chromedp.EmulateViewport(1280, 800))
	return tab
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// script fills in an expression with JavaScript's strings.
func script(format string, texts ...string) string {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i], _ = json.Marshal(text)
	}
	return fmt.Sprintf(format, values...)
}

func (b *tab) await(format string, texts ...string) {
	b.t.Helper()
	require.NoError(b.t, browser.Await(b.ctx, script(format, texts...)))
}

// eval returns the JSON of an expression's value, once any promise is kept.
func (b *tab) eval(format string, texts ...string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => JSON.stringify(await ("+script(format, texts...)+")) ?? '')()", chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

func (b *tab) load(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
}

func (b *tab) visit(page string) {
	b.t.Helper()
	require.NoError(b.t, browser.Go(b.ctx, page))
}

const find = `[...document.querySelectorAll(%s)].find((each) => each.textContent.includes(%s))`

// sees waits for an element that holds some text.
func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.await(find, selector, text)
}

func (b *tab) seesNo(selector, text string) {
	b.t.Helper()
	b.await("!"+find, selector, text)
}

// click finds and clicks in one step, as a live page may move in between.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.await(`((found) => found && !found.closest("[aria-busy]") && (found.click(), true))(`+find+`)`, selector, text)
}

func (b *tab) confirm() {
	b.t.Helper()
	b.click("dialog[open] #confirmed", "")
}

// fill replaces what a field holds, as typing does, and leaves the focus there.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.await(`((field) => field && !field.closest("[aria-busy]") && (field.focus(), field.select(), true))(document.querySelector(%s))`, selector)
	b.write(text)
}

func (b *tab) write(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}

func (b *tab) choose(selector, value string) {
	b.t.Helper()
	b.await(`[...document.querySelector(%s).options].some((option) => option.value === %s)`, selector, value)
	b.await(`((list) => (list.value = %[2]s, list.dispatchEvent(new Event("input", {bubbles: true})), list.value === %[2]s))(document.querySelector(%[1]s))`, selector, value)
}

const ctrl, cmd, shift = 2, 4, 8

func (b *tab) enter(modifiers int64) {
	b.t.Helper()
	for _, event := range []input.DispatchKeyEventParams{{Type: input.DispatchKeyEventTypeKeyDown, Text: "\r"}, {Type: input.DispatchKeyEventTypeKeyUp}} {
		event.Key, event.Code, event.WindowsVirtualKeyCode, event.Modifiers = "Enter", "Enter", 13, modifiers
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
		require.NoError(b.t, err)
	}
}

// say sends a message from the page's composer, and waits until that is empty again.
func (b *tab) say(text string, modifiers int64) {
	b.t.Helper()
	b.fill(".composer textarea", text)
	b.enter(modifiers)
	b.await(`!document.querySelector(".composer textarea").value`)
}

func (b *tab) holds(selector, text string) {
	b.t.Helper()
	assert.Equal(b.t, "true", b.eval(`((value) => value === %s || value)(document.querySelector(%s).value)`, text, selector))
}
