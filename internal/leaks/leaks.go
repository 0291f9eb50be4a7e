// Package leaks finds secrets in text that is about to be kept or shared.
package leaks

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/internal/home"
)

// A Secret is a value that must not be written down, and what to call it.
type Secret struct{ Name, Value string }

// shortest keeps a value such as "true" or "test" from matching ordinary words.
const shortest = 8

type shape struct {
	name    string
	pattern *regexp.Regexp
}

var shapes = sync.OnceValue(func() (all []shape) {
	for _, s := range [][2]string{
		{"a private key", `-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1[0-9A-Z]{50,}`},
		{"an AWS access key", `\b(AKIA|ASIA)[0-9A-Z]{16}\b`},
		{"a GitHub token", `\bgh[pousr]_[0-9A-Za-z]{30,}|\bgithub_pat_\w{30,}`},
		{"a GitLab token", `\bglpat-[\w-]{20,}`},
		{"an API key", `\bsk-(ant|proj|svcacct|admin|or)-[\w-]{20,}|\bsk-[0-9A-Za-z]{32,}|\bAIza[\w-]{35}`},
		{"a Stripe key", `\b[sr]k_(live|test)_[0-9A-Za-z]{16,}|\bwhsec_[0-9A-Za-z]{24,}`},
		{"a Slack token", `\b(xox[abeprs]|xapp)-[0-9][0-9A-Za-z-]{16,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}`},
		{"a registry's token", `\b(npm|hf)_[0-9A-Za-z]{32,}|\bpypi-AgE[\w-]{40,}`},
		{"a signed web token", `\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}`},
		{"a password in a URL", `://[^\s:/@]*:[^\s/@$<{*]{12,}@`},
	} {
		all = append(all, shape{s[0], regexp.MustCompile(s[1])})
	}
	return all
})

// Find names a secret that the text holds, without repeating it, or returns "".
// It knows the given values, and the shapes of common keys and tokens.
func Find(text string, known []Secret) string {
	for _, secret := range known {
		if value := strings.TrimSpace(secret.Value); len(value) >= shortest && strings.Contains(text, value) {
			return secret.Name
		}
	}
	for _, shape := range shapes() {
		if shape.pattern.MatchString(text) {
			return shape.name
		}
	}
	return ""
}

// OnThisMachine returns the secrets in the settings and in the environment.
func OnThisMachine(settings home.Settings) (known []Secret) {
	for _, setting := range settings.All() {
		if setting.Secret {
			known = append(known, Secret{"the setting " + setting.Key, settings.Get(setting)})
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		words := strings.Split(strings.ToUpper(name), "_")
		// A plain word, such as a local database's password "postgres", turns up in any text.
		plain := len(value) < 2*shortest && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
		endings := []string{"KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PGPASSWORD", "PASSPHRASE", "PAT"}
		if !plain && slices.Contains(endings, words[len(words)-1]) {
			known = append(known, Secret{"the value of $" + name, value})
		}
	}
	return known
}
