package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/preface"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/skills"
	"github.com/fleetfs/fleet/internal/state"
)

// prompts times a first message as a node builds it, with memory at every cap.
func (b *bench) prompts() {
	m := must(scratch.New(b.bin, b.dir(), "desk"))
	check(m.Up()) // for its key
	must(m.Run("init", "shop"))
	check(m.Down())
	hub := ledger.NewHub(string(m.Home), m.Root, slog.New(slog.DiscardHandler))
	hub.Look()
	l := hub.Ledgers()[0]
	own := must(l.Own())
	records := fillMemory(own, "", 16_000) + fillMemory(l, "", 16_000)
	for i := range 4 {
		records += fillMemory(l, fmt.Sprint("topic-", i), 28_000)
	}
	for i, p := range prompts.All()[:10] {
		must(own.Revise(ledger.Revision{Subject: state.PromptPrefix + p.ID, Text: p.Default + " Thanks.", Default: p.Default}))
		dir := filepath.Join(b.dir(), fmt.Sprint("skill-", i))
		check(os.Mkdir(dir, 0o755))
		check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\ndescription: "+body[:200]+"\n---\n"+body), 0o644))
		must(skills.Add(own, dir, nil, ""))
	}
	must(l.Revise(ledger.Revision{Subject: state.InstructionsSubject, Text: body}))

	size, guidance := 0, l.LatestGuidance()
	build := func() time.Duration {
		start := time.Now()
		if !l.HasGuidance(guidance) {
			panic("the ledger lacks its own records")
		}
		set := must(prompts.Load(l))
		opening := must(preface.Build(l, set, preface.Reader{Memory: true, Skills: true, Checkout: m.Dir}))
		size = len(strings.Join(append(opening.Texts, set.Render("task.brief.write", prompts.Values{"prompt": body})), "\n\n"))
		return time.Since(start)
	}
	samples := race(b.runs, build, repeat(func() *exec.Cmd { return m.Command("memory", "show") }), b.emptyProgram())
	table(fmt.Sprintf("Full memory in %d records, 10 edited prompts and 10 skills", records), "", "median", "p95")
	for i, name := range []string{fmt.Sprintf("a writer's first message of %d characters, in the node", size), "`fleet memory show`", "an empty Go program"} {
		row(name, ms(samples[i].median()), ms(samples[i].quantile(0.95)))
	}
	before := processorTime(os.Getpid())
	race(b.runs-1, build)
	fmt.Printf("\nA first message takes %s of processor time.\n", ms((processorTime(os.Getpid())-before)/time.Duration(b.runs)))
	if b.tokenizer != "" {
		b.countTokens()
	}
}

// fillMemory writes entries of 100 characters, each in a record of its own.
func fillMemory(l *ledger.Ledger, topic string, characters int) (records int) {
	store := must(memory.Open(l))
	store.By = state.Lead
	for ; records < characters/100; records++ {
		must(store.Remember(topic, fmt.Sprintf("%04d %.91s.", records, body)))
	}
	return records
}

func (b *bench) tokensIn(texts ...string) (counts []int) {
	const script = `const e = require("js-tiktoken").getEncoding("o200k_base");
		console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0)).map(text => e.encode(text).length)))`
	cmd := exec.Command("node", "-e", script)
	cmd.Dir, cmd.Stdin, cmd.Stderr = b.tokenizer, bytes.NewReader(must(json.Marshal(texts))), os.Stderr
	check(json.Unmarshal(must(cmd.Output()), &counts))
	return counts
}

// countTokens counts the defaults with their placeholders unfilled.
func (b *bench) countTokens() {
	var texts []string
	for _, p := range prompts.All() {
		texts = append(texts, p.Default)
	}
	counts := b.tokensIn(texts...)
	tokens, groups, order := map[string]int{}, map[string][]string{}, []string{}
	for i, id := range prompts.IDs() {
		group, _, _ := strings.Cut(id, ".")
		if groups[group] == nil {
			order = append(order, group)
		}
		tokens[id], groups[group] = counts[i], append(groups[group], fmt.Sprintf("`%s` %d", strings.TrimPrefix(id, group), counts[i]))
	}
	table("Tokens at the start (o200k_base)", "", "tokens", "prompts")
	for _, start := range [][2]string{
		{"a lead", "lead.start memory.keep lead.first lead.wake lead.event.start"},
		{"a writer", "task.system task.brief.write task.machine"},
	} {
		total := 0
		for id := range strings.FieldsSeq(start[1]) {
			if total += tokens[id]; tokens[id] == 0 {
				panic("no prompt " + id)
			}
		}
		row(start[0], fmt.Sprint(total), "`"+strings.ReplaceAll(start[1], " ", "`, `")+"`")
	}
	table("Tokens in each default", "", "")
	for _, group := range order {
		row("`"+group+"`", strings.Join(groups[group], ", "))
	}
}
