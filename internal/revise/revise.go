// Package revise compares and merges versions of a text.
package revise

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/rogpeppe/go-internal/diff"
)

// Diff returns the difference between two texts in the unified format, or "".
func Diff(fromName, toName, from, to string) string {
	_, unified, _ := strings.Cut(string(diff.Diff(fromName, asFile(from), toName, asFile(to))), "\n") // its first line is a command
	return unified
}

func asFile(text string) []byte {
	if text == "" {
		return nil
	}
	return []byte(text + "\n")
}

// The lines that Merge puts around a conflict.
const (
	ConflictStart = "<<<<<<< mine"
	conflictMid   = "======="
	conflictEnd   = ">>>>>>> new"
)

// Merge makes both sets of changes to base. It works word by word, since a
// paragraph is one line. If both changed the same words, the result has marks
// around the lines in conflict, and clean is false.
func Merge(base, mine, theirs string) (merged string, clean bool) {
	if merged, clean = merge(words(base), words(mine), words(theirs)); !clean {
		merged, clean = merge(lines(base), lines(mine), lines(theirs))
	}
	return strings.TrimSpace(merged), clean
}

func lines(text string) []string { return slices.Collect(strings.Lines(text + "\n")) }

// words cuts a text before each run of spaces.
func words(text string) (all []string) {
	start, inWord := 0, false
	for i, r := range text {
		if unicode.IsSpace(r) && inWord {
			all, start = append(all, text[start:i]), i
		}
		inWord = !unicode.IsSpace(r)
	}
	return append(all, text[start:])
}

type hunk struct {
	lcs.Diff
	side int
}

func merge(base []string, sides ...[]string) (merged string, clean bool) {
	var hunks []hunk
	for side, text := range sides {
		for _, change := range lcs.DiffLines(base, text) {
			hunks = append(hunks, hunk{change, side})
		}
	}
	slices.SortStableFunc(hunks, func(a, b hunk) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	var out strings.Builder
	done, clean := 0, true
	for len(hunks) > 0 {
		start, end, count := hunks[0].Start, hunks[0].End, 1
		for ; count < len(hunks) && (hunks[count].Start < end || hunks[count].End == start); count++ {
			end = max(end, hunks[count].End)
		}
		old := strings.Join(base[start:end], "")
		mine, theirs := apply(base, sides, 0, hunks[:count], end), apply(base, sides, 1, hunks[:count], end)
		out.WriteString(strings.Join(base[done:start], ""))
		switch {
		case mine == old:
			out.WriteString(theirs)
		case theirs == old, theirs == mine:
			out.WriteString(mine)
		default:
			out.WriteString(ConflictStart + "\n" + mine + conflictMid + "\n" + theirs + conflictEnd + "\n")
			clean = false
		}
		done, hunks = end, hunks[count:]
	}
	return out.String() + strings.Join(base[done:], ""), clean
}

// apply returns what one side made of the stretch that some hunks cover.
func apply(base []string, sides [][]string, side int, hunks []hunk, end int) string {
	var out []string
	done := hunks[0].Start
	for _, h := range hunks {
		if h.side == side {
			out, done = slices.Concat(out, base[done:h.Start], sides[side][h.ReplStart:h.ReplEnd]), h.End
		}
	}
	return strings.Join(append(out, base[done:end]...), "")
}
