package main

import (
	_ "embed"
	"encoding/csv"
	"regexp"
	"strings"
)

//go:embed everywhere.txt
var script string

// A round is a paragraph of the script.
type round struct {
	frequency string // "", "seldom" or "once"
	steps     []step
}

// A step is a line of the script, which that file explains.
type step struct {
	mark, keep, who, words, input, want string
}

var stepPattern = regexp.MustCompile(`^(?:([-?]) )?(?:(\w+)= )?(\w+) (.*?)(?: <<< (.*?))?(?: => (.*))?$`)

func rounds() (all []round) {
	for paragraph := range strings.SplitSeq(script, "\n\n") {
		var r round
		for line := range strings.SplitSeq(strings.TrimSpace(paragraph), "\n") {
			if line == "once" || line == "seldom" {
				r.frequency = line
			} else if !strings.HasPrefix(line, "#") {
				m := stepPattern.FindStringSubmatch(line)
				r.steps = append(r.steps, step{m[1], m[2], m[3], m[4], m[5], m[6]})
			}
		}
		all = append(all, r)
	}
	return all
}

func (r round) runs(usual int) int {
	switch r.frequency {
	case "once":
		return 1
	case "seldom":
		return min(usual, 2)
	}
	return usual
}

// arguments splits a command's words at the spaces outside quotes.
func (s step) arguments() []string {
	reader := csv.NewReader(strings.NewReader(s.words))
	reader.Comma = ' '
	return must(reader.Read())
}

var eventPattern = regexp.MustCompile(`"hook_event_name":"(\w+)"`)

// label names the step in a table.
func (s step) label() string {
	const longest = 40
	switch s.who {
	case "hook":
		return "`fleet hook`, " + eventPattern.FindStringSubmatch(s.input)[1]
	case "fleet":
		text := "fleet"
		for _, word := range s.arguments() {
			if word = strings.NewReplacer("-{n}", "", "_{n}", "", ", {n}", "").Replace(word); len(text)+len(word) > longest {
				break
			}
			text += " " + word
		}
		return "`" + text + "`"
	}
	tool, _, _ := strings.Cut(s.words, " ")
	return "MCP `" + tool + "`, as " + s.who
}
