// Package release knows which versions of the coding tools work with fleet. It is
// light enough for `fleet` to link.
package release

import (
	"cmp"
	"fmt"
	"regexp"

	"golang.org/x/mod/semver"
)

// A Product is a coding tool, as it is published.
type Product struct {
	// Name is the one that users type.
	Name string
	// Package is the npm package that installs it, if we know one.
	Package string
	// Oldest is the oldest version that works, if we know one.
	Oldest string
}

// The tools that the tests run, at their oldest versions.
var (
	ClaudeCode = Product{"claude-code", "@anthropic-ai/claude-code", "2.1.328"}
	Codex      = Product{"codex", "@openai/codex", "0.169.0"}
	OpenCode   = Product{"opencode", "opencode-ai", "1.19.5"}
)

// VersionIn finds the version in what a tool says of itself, or returns "".
func VersionIn(text string) string { return regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(text) }

// Lacks returns why a version will not do and the remedy, or "" if it will.
func (p Product) Lacks(version string) (cause, fix string) {
	if p.Oldest == "" || semver.Compare("v"+version, "v"+p.Oldest) >= 0 {
		return "", ""
	}
	return fmt.Sprintf("%s %s is not supported, as fleet needs %s or newer", p.Name, cmp.Or(version, "of this age"), p.Oldest),
		"run `npm install -g " + p.Package + "@latest`"
}
