package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
)

const hookKey = "the-key-of-the-bench"

func (b *bench) standing() {
	const agents, burst, senders, idle = 100, 1000, 8, 10 * time.Second
	r := b.newRig(1)
	defer r.close()
	m, address := r.machines[0], must(scratch.FreeAddress())
	must(m.Run("config", "set", "webhooks.listen", address))
	must(m.Run("config", "set", "notify.desktop", "false"))
	must(standin.Up(m, nil, os.Stderr))
	defer func() { _ = m.Down() }()
	must(m.Run("repo", "add", newRepo(m, 1), "--unconfined"))
	piping(m, hookKey, "secret", "set", "github")
	for i := range agents {
		installAgent(m, fmt.Sprint("agent-", i))
	}
	flushDisk()
	time.Sleep(2 * time.Second)

	pid := m.Home.ReadStatus().PID
	before := processorTime(pid)
	time.Sleep(idle)
	share, resident := 100*float64(processorTime(pid)-before)/float64(idle), residentMB(pid)
	var started []ops.Task
	check(m.JSON(&started, "tasks", "--all"))
	list := race(b.runs/4, func() time.Duration { return timed(m.Command("standing", "list")) })[0]

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}}
	deliver := func(name string, number int) time.Duration {
		return deliverHook(client, "http://"+address+"/hooks/"+topic+"/"+name, number)
	}
	sent := 0
	single := race(b.runs, func() time.Duration {
		time.Sleep(10 * time.Millisecond)
		sent++
		return deliver("agent-0", sent)
	})[0]
	must(m.Run("standing", "kill", "agent-0"))

	var group errgroup.Group
	group.SetLimit(senders)
	answers, start := make(sample, burst), time.Now()
	for i := range burst {
		group.Go(func() error { answers[i] = deliver("agent-1", i); return nil })
	}
	check(group.Wait())
	took := time.Since(start)
	slices.Sort(answers)
	var runs []ops.StandingRun
	check(m.JSON(&runs, "standing", "activity", "agent-1", "--last", "0"))

	spread := func(s sample) string { return "median " + ms(s.median()) + ", 99th percentile " + ms(s.quantile(0.99)) }
	table("Standing agents: 100 on one node, each with a schedule and a webhook", "Case", "Result", "Target")
	row("Answering a webhook of 8 KB, while the agent runs", spread(single), "10 ms")
	row("The same in a burst of 1,000, 8 at a time", fmt.Sprintf("%s; %d stored, in %s", spread(answers), len(runs), ms(took)), "none lost")
	row("Idle for 10 s", fmt.Sprintf("%d tasks started; the node holds %.0f MB, and uses %.2f%% of a core", len(started), resident, share), "no process, no model call")
	row("`standing list`", "median "+ms(list.median()), "")
}

func piping(m *scratch.Machine, input string, args ...string) string {
	cmd := m.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return string(must(cmd.Output()))
}

func installAgent(m *scratch.Machine, name string) {
	review := strings.Fields(piping(m, fmt.Sprintf(`{"schema_version": 1, "description": "Waits", "instructions_md": %q, "config": {"name": %q, "x-agentsfleet": {
		"triggers": [{"type": "cron", "schedule": "0 0 29 2 *"}, {"type": "webhook", "source": "github"}], "budget": {"daily_nanos": "1000000000000"}}}}`, body, name),
		"author", "--definition", "-", "--review"))
	must(m.Run("author", strings.TrimSuffix(review[1], ":"), "--save", "--review-digest", review[len(review)-1]))
}

func deliverHook(client *http.Client, address string, number int) time.Duration {
	payload := fmt.Sprintf(`{"number": %d, "text": %q}`, number, strings.Repeat(body, 20))
	mac := hmac.New(sha256.New, []byte(hookKey))
	mac.Write([]byte(payload))
	request := must(http.NewRequest(http.MethodPost, address, strings.NewReader(payload)))
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	start := time.Now()
	response, err := client.Do(request)
	check(err)
	defer response.Body.Close()
	if answer := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusAccepted {
		panic(string(answer))
	}
	return time.Since(start)
}
