package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/web/browser"
)

// A uiRig is `fleet ui` on a fleet that has aged, with its node running.
type uiRig struct {
	*aged.Fleet
	*browser.Server
	desk   *scratch.Machine
	bearer string
}

var uiSize = aged.Size{Agents: 200, Machines: 3, Messages: 100_000, Tasks: 10_000, Open: 200}

func (b *bench) ui() {
	r := &uiRig{Fleet: must(aged.Make(b.bin, b.dir(), uiSize))}
	r.desk = r.Machines[0]
	must(r.desk.Run("config", "set", "notify.desktop", "false"))
	must(r.desk.Run("config", "set", "memory.refresh", "off"))
	check(r.desk.Up())
	defer func() { check(r.desk.Down()) }()
	r.Server = must(browser.Serve(r.desk))
	defer r.Kill()
	r.bearer = must(r.Bearer())
	flushDisk()
	r.awaitRest(must(process.NewProcess(int32(r.desk.Home.ReadStatus().PID))))

	r.fetch(http.MethodGet, "page/needs", "")
	r.awaitRest(must(process.NewProcess(int32(r.Cmd.Process.Pid)))) // it reads the history once
	r.servePages(b.runs / 5)
	program, err := exec.LookPath(browser.Program)
	if err != nil {
		fmt.Println("\nThe rest needs", browser.Program)
		return
	}
	tab, quit, err := browser.Launch(program, b.dir())
	check(err)
	defer quit()
	check(chromedp.Do(tab, chromedp.EmulateViewport(1280, 800), chromedp.Navigate(r.URL.String())))
	check(browser.Await(tab, `document.querySelector("main")`))
	r.showChanges(tab, b.runs/5)
	r.idle(tab)
}

func cpuOf(p *process.Process) time.Duration {
	times := must(p.Times())
	return time.Duration((times.User + times.System) * float64(time.Second))
}

func (r *uiRig) cpu() time.Duration { return cpuOf(must(process.NewProcess(int32(r.Cmd.Process.Pid)))) }

// awaitRest lets a process that has just started read the folder.
func (*uiRig) awaitRest(p *process.Process) {
	for before := -time.Second; cpuOf(p)-before > 100*time.Millisecond; time.Sleep(3 * time.Second) {
		before = cpuOf(p)
	}
}

func (r *uiRig) fetch(method, path, form string) time.Duration {
	request := must(http.NewRequest(method, r.At("/"+aged.Topic+"/"+path), strings.NewReader(form)))
	request.Header = http.Header{"Authorization": {r.bearer}, "Origin": {r.At("")}, "Content-Type": {"multipart/form-data; boundary=b"}}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	check(err)
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != http.StatusOK || strings.Contains(body, "That cannot be shown") || strings.HasPrefix(body, `{"error"`) {
		panic(fmt.Errorf("%s: %s: %s", path, response.Status, body[max(0, len(body)-500):]))
	}
	return time.Since(start)
}

// pages lists every page of a fleet with so many closed tasks.
func (r *uiRig) pages(tasks int) []string {
	open, closed := aged.TaskName(tasks), aged.TaskName(tasks/2)
	var standing []struct{ Name string }
	check(r.desk.JSON(&standing, "standing", "list"))
	var draft struct{ Draft string }
	check(r.desk.JSON(&draft, "author", "--from", "assistant"))
	return []string{
		"needs", "chat", "chat?last=140", "agents", "agents?from=200", "agent?name=" + open, "agent?name=" + closed, "agent?tab=told&name=" + open, "agent?tab=diff&name=" + open,
		"spawn", "clean", "train", "change?repo=shop", "timeline", "timeline?last=7d", "usage", "usage?last=30d",
		"mail", "mail?before=" + time.Now().AddDate(0, -6, 0).Format("20060102"), "thread?id=" + r.Threads[len(r.Threads)/2], "files", "search?q=the", "search?q=nowhere+at+all",
		"machines", "standing", "standing-agent?name=" + url.QueryEscape(standing[0].Name), "standing-agent?tab=activity&name=" + url.QueryEscape(standing[0].Name), "draft?id=" + draft.Draft,
		"prompts", "prompt?id=lead.wake", "instructions", "memory", "turns", "profiles",
	}
}

// afterAct times a page just after an act, which makes the server read the records again.
func (r *uiRig) afterAct(page string) trial {
	return func() time.Duration {
		r.fetch(http.MethodPost, "do/lock", fmt.Sprintf("--b\r\nContent-Disposition: form-data; name=key\r\n\r\n%d\r\n--b--\r\n", time.Now().UnixNano()))
		return r.fetch(http.MethodGet, "page/"+page, "")
	}
}

func (r *uiRig) servePages(runs int) {
	table("Serving a page, with 200 agents in terminals, 200 open tasks, 10,000 closed and 100,000 messages", "Page", "Median", "95th percentile", "CPU time", "First time")
	for _, page := range r.pages(uiSize.Tasks) {
		first := r.fetch(http.MethodGet, "page/"+page, "")
		before := r.cpu()
		times := race(runs, r.afterAct(page))[0]
		row("`"+page+"`", ms(times.median()), ms(times.quantile(0.95)), ms((r.cpu()-before)/time.Duration(runs+1)), ms(first))
	}
}

// whenPainted resolves with the time of the first frame that has some text.
const whenPainted = `globalThis.painted = new Promise((resolve) => new MutationObserver((_, observer) => {
	if (!document.querySelector("main").textContent.includes(%q)) return;
	observer.disconnect();
	requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
}).observe(document.body, {subtree: true, childList: true, characterData: true})), 0`

func (r *uiRig) showChanges(tab context.Context, runs int) {
	open := aged.TaskName(uiSize.Tasks)
	table("From the start of a command to its change on screen, in Chromium", "Command", "Page", "Median", "95th percentile")
	for _, c := range [][2]string{
		{"chat", "chat"}, {"steer " + open, "agent?name=" + open}, {"status --as " + r.Agents[0] + " busy --task", "agents?q=" + r.Agents[0]},
		{"send --as " + r.Agents[0] + " --to " + r.Agents[1] + " --body Hello --subject", "mail"},
	} {
		check(browser.Go(tab, c[1]))
		times := race(runs, func() time.Duration {
			mark := fmt.Sprint("mark-", time.Now().UnixNano())
			check(chromedp.Do(tab, chromedp.Evaluate[chromedp.Void](fmt.Sprintf(whenPainted, mark))))
			time.Sleep(200 * time.Millisecond) // the last change has been dealt with
			start := time.Now()
			must(r.desk.Run(append(strings.Fields(c[0]), mark)...))
			ctx, cancel := context.WithTimeout(tab, time.Minute)
			defer cancel()
			return time.UnixMilli(must(chromedp.Run(ctx, chromedp.Evaluate[int64]("painted", chromedp.EvalAwaitPromise)))).Sub(start)
		})[0]
		row("`"+strings.Fields(c[0])[0]+"`", "`"+c[1]+"`", ms(times.median()), ms(times.quantile(0.95)))
	}
}

// idle lasts a whole minute, so it holds the one read in which a tab updates its ages.
func (r *uiRig) idle(tab context.Context) {
	check(browser.Go(tab, "agents"))
	time.Sleep(5 * time.Second)
	check(chromedp.Do(tab, chromedp.Evaluate[chromedp.Void](`performance.clearResourceTimings()`)))
	before := r.cpu()
	time.Sleep(time.Minute)
	table("A minute in which nothing changes, with a tab on Agents", "The server's CPU time", "The tab's requests")
	row(fmt.Sprint((r.cpu() - before).Round(time.Millisecond)), fmt.Sprint(must(chromedp.Run(tab, chromedp.Evaluate[int](`performance.getEntriesByType("resource").length`)))))
}
