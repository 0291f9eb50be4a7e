package git

import (
	"net/url"
	"strings"
)

// WithoutCredentials makes a remote's address fit to share: tokens are often
// kept in its user part or its query.
func WithoutCredentials(address string) string {
	if !strings.Contains(address, "://") {
		return address // a path, or user@host:path
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return address[strings.LastIndexByte(address, '@')+1:]
	}
	if _, hasPassword := parsed.User.Password(); hasPassword || parsed.Scheme != "ssh" {
		parsed.User = nil
	}
	parsed.RawQuery = ""
	return parsed.String()
}

// WithoutCredentialsIn makes git's words fit to share.
func WithoutCredentialsIn(text string) string {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == '\'' || r == '"' }) {
		text = strings.Replace(text, word, WithoutCredentials(word), 1)
	}
	return text
}
