package protocol

import (
	"path"
	"strings"
)

// maxAlternatives bounds what the braces in one glob may expand to.
const maxAlternatives = 64

// GlobsOverlap reports whether some path matches both globs. In a glob, * is
// any text within one segment, ? one character, ** any number of segments and
// {a,b} either text. Brackets are plain, as real file names hold them. A glob
// with no wildcard also covers what lies beneath it.
func GlobsOverlap(a, b string) bool {
	for _, left := range alternatives(a) {
		for _, right := range alternatives(b) {
			if strings.HasPrefix(left, right+"/") || strings.HasPrefix(right, left+"/") {
				if !strings.ContainsAny(min(left, right), "*?") {
					return true
				}
			}
			if sequencesOverlap(strings.Split(left, "/"), strings.Split(right, "/"), "**", segmentsOverlap) {
				return true
			}
		}
	}
	return false
}

// CleanGlob spells a glob in the one way that GlobsOverlap understands.
func CleanGlob(glob string) string {
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	return path.Clean(glob)
}

func segmentsOverlap(a, b string) bool {
	return a == b || sequencesOverlap([]rune(a), []rune(b), '*', func(x, y rune) bool { return x == y || x == '?' || y == '?' })
}

// sequencesOverlap walks two patterns together. many stands for any number of
// items; fit says whether two other items can be the same.
func sequencesOverlap[T comparable](a, b []T, many T, fit func(T, T) bool) bool {
	// row[j] says whether a[:i] and b[:j] can spell the same text.
	row := make([]bool, len(b)+1)
	row[0] = true
	for i := 0; ; i++ {
		next := make([]bool, len(b)+1)
		for j := range row {
			inA, inB := i < len(a), j < len(b)
			switch {
			case !row[j]:
			case inA && a[i] == many || inB && b[j] == many: // it ends here, or takes the other's item
				next[j] = true
				if inB {
					row[j+1] = true
				}
			case inA && inB && fit(a[i], b[j]):
				next[j+1] = true
			}
		}
		if i == len(a) {
			return row[len(b)]
		}
		row = next
	}
}

// alternatives expands braces. Past the limit, a pair stands for any text.
func alternatives(glob string) []string {
	done, pending := []string(nil), []string{glob}
	for len(pending) > 0 {
		glob, pending = pending[0], pending[1:]
		end := strings.IndexByte(glob, '}')
		start := strings.LastIndexByte(glob[:max(end, 0)], '{')
		if start < 0 || !strings.Contains(glob[start:end], ",") {
			done = append(done, glob)
			continue
		}
		choices := strings.Split(glob[start+1:end], ",")
		if len(done)+len(pending)+len(choices) > maxAlternatives {
			choices = []string{"*"}
		}
		for _, choice := range choices {
			pending = append(pending, glob[:start]+choice+glob[end+1:])
		}
	}
	return done
}
