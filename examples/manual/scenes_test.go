//go:build unix

package manual_test

const (
	passphrase = "open sesame\n"
	withRepo   = "fleet init shop; fleet repo add ~/src/shop\n"
	newCode    = "fleet invite 2>/dev/null"
	firstNeed  = "first id needs"
)

// leadCalls has the lead call one of its tools.
func leadCalls(tool string) string { return "fleet chat --wait 'Please\n@call " + tool + "'" }

func gated(command string) string {
	return leadCalls(`gated_run {"command": "` + command + `", "class": "irreversible", "reason": "To release"}`)
}

// asks starts a task that waits on the person, once no other does.
func asks(name, kind string) string {
	return "await 'nothing waits' needs; fleet spawn " + name + " --kind read --prompt '@ask " + kind + " Which?'; await 'from " + name + "' needs"
}

// scenes has an entry for each page whose examples need more than a fleet-less home.
var scenes = map[string]scene{
	"README.md": {agents: true, second: true, cues: map[string]cue{
		"fleet train init":          {says: "check: make test"},
		"fleet chat":                {after: "await 'csv-export  open' orders"},
		"fleet pair":                {there: true, fill: map[string]string{"CODE": newCode}, says: "in sync: shop"},
		"fleet repo add ~/src/shop": {there: true, after: "await 'desktop: ' machines"},
		"fleet watch":               {says: "> Done = tests pass"},
	}},

	"docs/agents.md": {given: "fleet init shop; fleet join --as api", cues: map[string]cue{
		"fleet doctor":                  {exit: 1, says: "trust fleet's hooks"}, // as no one has, in Codex
		"fleet wake --as api --command": {after: "await 'wakes by command' who"},
		"fleet wake --as api --off":     {after: "await 'cannot be woken' who"},
	}},

	"docs/lead.md": {agents: true, given: "echo picture >mockup.png", cues: map[string]cue{
		`fleet chat "add CSV`:    {after: "await 'csv-export  open' orders"},
		`fleet chat "like this"`: {says: "lead"},
		"fleet chat --history":   {says: "wrong repository"},
		"fleet key create":       {input: passphrase, says: "locked by a passphrase"},
		"fleet approve":          {before: gated("echo released"), fill: map[string]string{"3f9c": firstNeed}, input: passphrase, says: "> released"},
		"fleet deny":             {before: gated("echo dropped"), fill: map[string]string{"3f9c": firstNeed}, says: "denied"},
		"fleet secret set":       {input: "sk-not-a-real-key\n", after: "await STRIPE_KEY secret"},
	}},

	"docs/mail.md": {
		given: `fleet init shop; for name in orch api web api-2; do fleet join --as $name; done
			cd src/shop; echo "Do it" >task.md; echo picture >design.png; echo Findings >notes.md; echo "# changed" >>Makefile`,
		cues: map[string]cue{
			"git diff": {
				before: "(fleet watch --as orch --once --timeout 180 && fleet reply --as orch $(first id inbox --as orch) --body Quite) >/dev/null 2>&1 &",
				says:   "> Quite",
			},
			"fleet reply":             {fill: map[string]string{"9f3c": "first id inbox --as api --type task"}, after: "await 'api (answered)' sent --as orch"},
			"fleet context get api":   {says: "Findings"},
			"fleet context get --raw": {fill: map[string]string{"orch--design-3b1f0c9a77de.png": "ls ~/fleet/shop/context | grep design"}, after: "grep picture design.png"},
			"fleet claims":            {says: "issue:412"},
			"fleet release":           {after: "await 'no claims' claims"},
		},
	},

	"docs/memory.md": {agents: true, given: withRepo + "fleet lead start", cues: map[string]cue{
		"fleet chat":        {after: "await 'Indent with tabs' memory"},
		"fleet memory show": {says: "Indent with tabs"},
		"fleet memory edit": {after: "await 'Be brief' memory"},
		"fleet memory undo": {after: "test -z \"$(fleet memory | grep 'Be brief')\""},
	}},

	"docs/prompts.md": {
		agents: true,
		given:  withRepo + `mkdir -p skills/release; printf -- '---\ndescription: How to release\n---\nTag it.\n' >skills/release/SKILL.md`,
		cues: map[string]cue{
			"fleet prompts edit": {after: "await 'Be brief' prompts show task.brief.write"},
			"fleet prompts show": {before: "fleet spawn api --prompt Hello; fleet wait api", says: "How to release"},
		},
	},

	"docs/standing.md": {
		agents: true,
		given: `echo '{"schema_version": 1, "description": "Keeps notes", "config": {"name": "n", "x-agentsfleet": {"budget": {"daily_nanos": "1000"}}}}' >agent.json
			printf '#!/bin/sh\nsed s/Keeps/Writes/ "$1" >~/edited && cat ~/edited >"$1"\n' >bin/editor`,
		cues: map[string]cue{
			"fleet author --from library":     {input: "/review\n/save\n", says: "at revision 1"},
			"fleet steer":                     {says: "acknowledged"},
			"fleet author --from release-log": {input: "/edit\n/review\n/apply\n", says: "at revision 2"},
			"fleet author DRAFT": {
				before: "first draft author --definition agent.json --name notes --review >draft",
				fill:   map[string]string{"DRAFT": "cat draft", "DIGEST": "first digest author $(cat draft) --review"},
				says:   "notes is active",
			},
		},
	},

	"docs/sync.md": {second: true, given: "fleet init shop", cues: map[string]cue{
		"fleet pair": {there: true, fill: map[string]string{"CODE": newCode}, says: "in sync: shop"},
		"fleet machines add": {says: "fleet-shop", fill: map[string]string{
			"DEVICE-ID": "echo P56IOI7-MZJNU2Y-IQGDREY-DM2MGTI-MGL3BXN-PQ6W5BM-TBBZ4TJ-XZWICQ2", "192.168.1.9:22000": "echo $UNUSED",
		}},
		"fleet config set syncthing.address": {fill: map[string]string{"127.0.0.1:8384": "echo $UNUSED"}},
		"fleet restore  ": {
			before: `cd ~/fleet/shop; there fleet join --fleet shop --as api
				for text in one two three; do there fleet context put --fleet shop --as api plan --body $text; await $text context get api--plan; done`,
			says: "context/api--plan.md",
		},
		"fleet restore context": {after: "await one context get api--plan"},
		"fleet restore .": {
			before: `there fleet context put --fleet shop --as api lost --body found; await found context get api--lost
				there sh -c 'rm ~/fleet/shop/context/api--lost.md'; await api--lost restore`,
			says: "restored context/api--lost.md",
		},
	}},

	"docs/tasks.md": {agents: true, cues: map[string]cue{
		"fleet steer":             {says: "acknowledged"},
		"fleet wait":              {says: "refunds: done"},
		"fleet answer 3f9c allow": {before: asks("first", "permission"), fill: map[string]string{"3f9c": firstNeed}, after: "await Allow:true logs first"},
		"fleet answer 3f9c deny":  {before: asks("second", "permission"), fill: map[string]string{"3f9c": firstNeed}, after: "await 'staging database' logs second"},
		"fleet answer 81d0":       {before: asks("third", "question"), fill: map[string]string{"81d0": firstNeed}, after: "await 'Text:blue' logs third"},
	}},

	"docs/train.md": {agents: true, cues: map[string]cue{
		"fleet train add":  {before: "for name in csv-export fix-tax; do git checkout -qb $name main; touch $name; git add .; git commit -qm $name; done"},
		"fleet train wait": {says: "landed", after: "git -C ~/shop.git cat-file -e main:csv-export; git -C ~/shop.git cat-file -e main:fix-tax"},
	}},
}
