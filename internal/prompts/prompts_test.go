package prompts

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
	"github.com/fleetfs/fleet/internal/state"
)

func TestEveryPromptHasItsHeader(t *testing.T) {
	for _, p := range All() {
		require.NotEmpty(t, p.Default, p.ID)
		require.NotEmpty(t, p.When, "%s needs a header with a when: line", p.ID)
		require.Empty(t, p.Check(p.Default), "%s: the words of a rule must be in the text", p.ID)
	}
}

func TestRender(t *testing.T) {
	set := Set{Edits: map[string]string{"x": "}} {{a}} {{{b}}} {{ a }} {{c}} {{a"}}
	require.Equal(t, "}} {{b}} {2} {{ a }} {{c}} {{a", set.Render("x", Values{"a": "{{b}}", "b": "2"}))
	require.Equal(t, "continue", set.Render("task.continue", nil))
}

func TestWarnings(t *testing.T) {
	p := Prompt{
		Default: "Do {{prompt}}. Never push. Be `honest` here.", Placeholders: []string{"prompt", "name"},
		Rules: []Rule{{"Never push", true}, {"Be `honest`", false}},
	}
	limit := 3*len(p.Default) + 500
	padded := func(length int) string { return p.Default + strings.Repeat("é", length-len(p.Default)) }
	for text, want := range map[string][]Warning{
		"{{name}}: {{prompt}} NEVER\npush; be *honest*": {},
		padded(limit):                         {},
		"Never push. Be honest.":              {{MissingPlaceholder, "{{prompt}} is missing, so the model will not be told it"}},
		p.Default + " {{promt}}":              {{UnknownPlaceholder, "{{promt}} is unknown, and will be sent as it is; this prompt has {{prompt}}, {{name}}"}},
		"{{prompt}} Whenever push. Be honest": {{DroppedRule, `the safety rule "Never push" is gone; code still enforces it, but the model will not know why`}},
		"{{prompt}} Never push.":              {{DroppedRule, "the safety rule \"Be `honest`\" is gone, and no code enforces it"}},
		padded(limit + 1):                     {{TooLong, "it has 633 characters where the default has 44, and is paid for each time that it is sent"}},
	} {
		require.Equal(t, want, p.Check(text), text)
	}
	require.Empty(t, CheckInstructions(strings.Repeat("é", 500)))
	require.Equal(t, TooLong, CheckInstructions(strings.Repeat("é", 501))[0].Kind)
}

func TestAFleetsEditBeatsTheOwners(t *testing.T) {
	m := ledgertest.Machines(t, "a")[0]
	shop, blog, own := m.Fleet("shop"), m.Fleet("blog"), m.Own()
	revise := func(l *ledger.Ledger, subject, text string) {
		_, err := l.Revise(ledger.Revision{Subject: subject, Text: text})
		require.NoError(t, err)
	}
	load := func(l *ledger.Ledger) Set {
		set, err := Load(l)
		require.NoError(t, err)
		return set
	}
	const id = "task.continue"
	revise(shop, state.PromptPrefix+id, "shop's")
	revise(own, state.PromptPrefix+id, "owner's")
	revise(shop, state.InstructionsSubject, "particular")
	revise(own, state.InstructionsSubject, "general")
	require.Equal(t, Set{map[string]string{id: "shop's"}, []string{"general", "particular"}}, load(shop))
	require.Equal(t, Set{map[string]string{id: "owner's"}, []string{"general"}}, load(blog))
	revise(shop, state.PromptPrefix+id, "")
	require.Equal(t, "owner's", load(shop).Text(id))
	revise(own, state.PromptPrefix+id, "")
	require.Equal(t, "continue", load(shop).Text(id))
}
