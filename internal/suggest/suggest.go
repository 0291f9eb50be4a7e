// Package suggest tells a user what they may have meant to type.
package suggest

import (
	"fmt"
	"slices"
	"strings"
)

// Among returns the end of an error message about an unknown name: the closest
// choice if one is close, else the choices. The start of dotted names gets those.
func Among(typed string, choices []string) string {
	const longest = 100
	typed = strings.ToLower(typed[:min(len(typed), longest)])
	if family := slices.DeleteFunc(slices.Clone(choices), func(c string) bool { return !strings.HasPrefix(c, typed+".") }); len(family) > 1 {
		return List(family)
	}
	closest, least := "", max(2, len(typed)/3)+1
	for _, choice := range choices {
		if distance := editDistance(typed, strings.ToLower(choice)); distance < least && distance < len(choice) {
			closest, least = choice, distance
		}
	}
	if closest != "" {
		return "did you mean " + closest + "?"
	}
	return List(choices)
}

// List is Among where it helps more to see every choice.
func List(choices []string) string {
	const mostListed = 12
	switch {
	case len(choices) == 0:
		return "there are none"
	case len(choices) > mostListed:
		return fmt.Sprintf("the choices are %s and %d more", strings.Join(choices[:mostListed], ", "), len(choices)-mostListed)
	}
	return "the choices are " + strings.Join(choices, ", ")
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
