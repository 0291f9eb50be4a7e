package prompts

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Warning is something about an edit that the person may not have meant.
type Warning struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// The kinds of warning.
const (
	MissingPlaceholder = "missing_placeholder"
	UnknownPlaceholder = "unknown_placeholder"
	DroppedRule        = "dropped_rule"
	TooLong            = "too_long"
)

// slack is how many characters a person may add with no warning.
const slack = 500

// Check returns the warnings for a text that is to replace the prompt.
func (p Prompt) Check(text string) []Warning {
	warnings := []Warning{}
	warn := func(kind, format string, args ...any) {
		warnings = append(warnings, Warning{kind, fmt.Sprintf(format, args...)})
	}
	used := placeholders(text)
	for _, name := range placeholders(p.Default) {
		if !slices.Contains(used, name) {
			warn(MissingPlaceholder, "{{%s}} is missing, so the model will not be told it", name)
		}
	}
	for _, name := range used {
		if !slices.Contains(p.Placeholders, name) {
			warn(UnknownPlaceholder, "{{%.40s}} is unknown, and will be sent as it is; %s", name, p.describePlaceholders())
		}
	}
	for _, rule := range p.Rules {
		switch {
		case strings.Contains(bareWords(text), bareWords(rule.Words)):
		case rule.Enforced:
			warn(DroppedRule, "the safety rule %q is gone; code still enforces it, but the model will not know why", rule.Words)
		default:
			warn(DroppedRule, "the safety rule %q is gone, and no code enforces it", rule.Words)
		}
	}
	if ours, length := utf8.RuneCountInString(p.Default), utf8.RuneCountInString(text); length > 3*ours+slack {
		warn(TooLong, "it has %d characters where the default has %d, and is paid for each time that it is sent", length, ours)
	}
	return warnings
}

// CheckInstructions returns the warnings for a person's instructions.
func CheckInstructions(text string) []Warning {
	if length := utf8.RuneCountInString(text); length > slack {
		return []Warning{{
			TooLong,
			fmt.Sprintf("they have %d characters, and every agent is sent them; past %d, consider memory or a skill", length, slack),
		}}
	}
	return []Warning{}
}

func (p Prompt) describePlaceholders() string {
	if len(p.Placeholders) == 0 {
		return "this prompt has no placeholders"
	}
	return "this prompt has {{" + strings.Join(p.Placeholders, "}}, {{") + "}}"
}

func placeholders(text string) []string {
	names := []string{}
	for {
		_, name, rest, found := cutPlaceholder(text)
		if !found {
			return names
		} else if !slices.Contains(names, name) {
			names = append(names, name)
		}
		text = rest
	}
}

// bareWords lets a rule count as kept when it is only wrapped or marked up anew.
func bareWords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return " " + strings.Join(words, " ") + " "
}
