package protocol

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Everyone is the recipient that stands for every agent but the sender.
const Everyone = "all"

const (
	maxName  = 40
	maxTopic = 80
	maxID    = 128
	idBytes  = 8
)

// ValidName reports whether name can belong to an agent.
func ValidName(name string) bool {
	return spelledWith(name, maxName, isLowerOrDigit, "-")
}

// CheckName explains why name cannot belong to an agent, if it cannot.
func CheckName(name string) error {
	if !ValidName(name) {
		return fmt.Errorf("bad name %.60q: use 1 to %d of a-z, 0-9 and -, starting with a letter or digit", name, maxName)
	}
	return nil
}

// CheckNewName is CheckName for an agent that has no card yet. It also refuses
// names that other programs accept but that cause trouble.
func CheckNewName(name string) error {
	switch {
	case name == Everyone:
		return fmt.Errorf("bad name %q: it means every agent", name)
	case strings.Contains(name, "--"):
		return fmt.Errorf("bad name %.60q: -- separates the parts of a file name, so use a single -", name)
	case isWindowsDevice(name):
		return fmt.Errorf("bad name %q: Windows cannot store a file of that name", name)
	}
	return CheckName(name)
}

// CheckTopic explains why topic cannot name a fleet or a context file, if it
// cannot.
func CheckTopic(topic string) error {
	if !spelledWith(topic, maxTopic, isLetterOrDigit, "-_.") || strings.HasSuffix(topic, ".") || strings.Contains(topic, conflictMark) {
		return fmt.Errorf("bad topic %.100q: use 1 to %d letters, digits, - _ and ., starting with a letter or digit", topic, maxTopic)
	}
	return nil
}

// CheckFolder explains why name cannot be that of a new directory on every system, if it cannot.
func CheckFolder(name string) error {
	if stem, _, _ := strings.Cut(name, "."); isWindowsDevice(strings.ToLower(stem)) {
		return fmt.Errorf("bad name %q: Windows cannot store a folder of that name", name)
	}
	return nil
}

// ValidID reports whether id can name a message or a record.
func ValidID(id string) bool {
	return spelledWith(id, maxID, isLetterOrDigit, "-_.") && !strings.Contains(id, "--")
}

// NewID returns a random id of 16 hex digits.
func NewID() string {
	var id [idBytes]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

// DerivedID returns an id that depends only on its parts, so that a retry
// arrives at the id of the first attempt.
func DerivedID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:idBytes])
}

// Slug turns free text into a name: "API worker" becomes "api-worker". The
// result is empty when text has no ASCII letter or digit.
func Slug(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r > 'z' || !isLowerOrDigit(byte(r)) })
	slug := strings.Join(words, "-")
	return strings.TrimSuffix(slug[:min(len(slug), maxName)], "-")
}

// spelledWith stands in for a regular expression, which would cost every
// command its compilation.
func spelledWith(s string, limit int, anywhere func(byte) bool, afterFirst string) bool {
	if s == "" || len(s) > limit || !anywhere(s[0]) {
		return false
	}
	for i := range len(s) {
		if !anywhere(s[i]) && strings.IndexByte(afterFirst, s[i]) < 0 {
			return false
		}
	}
	return true
}

func isLower(c byte) bool         { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool         { return '0' <= c && c <= '9' }
func isLowerOrDigit(c byte) bool  { return isLower(c) || isDigit(c) }
func isLetterOrDigit(c byte) bool { return isLowerOrDigit(c) || 'A' <= c && c <= 'Z' }

func isWindowsDevice(name string) bool {
	numbered := len(name) == 4 && isDigit(name[3]) && (name[:3] == "com" || name[:3] == "lpt")
	return numbered || slices.Contains([]string{"con", "prn", "aux", "nul"}, name)
}
