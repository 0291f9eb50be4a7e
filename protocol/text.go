package protocol

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText means that some bytes are in no encoding that a fleet reads.
var ErrNotText = errors.New("not text: save it as UTF-8, or as UTF-16 with a byte order mark")

// Text decodes a file however it was saved: with or without a byte order mark,
// as UTF-8 or UTF-16, with LF, CRLF or only CR. Bytes that are none of these are kept
// as they are, for CheckText to refuse.
func Text(data []byte) string {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // as every byte order mark does
		data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if bytes.IndexByte(data, '\n') < 0 { // beside LFs, a lone CR is part of the text
		return strings.ReplaceAll(string(data), "\r", "\n")
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// CheckText explains why text is not fit to be written as the named value, if
// it is not.
func CheckText(what, text string, limit int) error {
	if len(text) > limit {
		return fmt.Errorf("the %s is over the limit of %s", what, Size(limit))
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("the %s is %w", what, ErrNotText)
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return fmt.Errorf("the %s is %w (line %d has a NUL byte)", what, ErrNotText, 1+strings.Count(text[:at], "\n"))
	}
	return nil
}

// Pasted adds to a parser's error what pasting may have left in a text, where
// the user would not see it or think of it.
func Pasted(text string, err error) error {
	if err == nil {
		return nil
	}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(line, "```") {
			return fmt.Errorf("%w; line %d is a Markdown fence: remove it", err, i+1)
		}
		if strings.HasPrefix(line, "\u00a0") || strings.Contains(line, ":\u00a0") {
			return fmt.Errorf("%w; line %d has a no-break space: type a plain one", err, i+1)
		}
	}
	return err
}

// Size spells a limit for people.
func Size(limit int) string {
	switch {
	case limit%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", limit>>20)
	case limit%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", limit>>10)
	}
	return fmt.Sprintf("%d bytes", limit)
}

// oneOf checks a value against the choices that a key allows.
func oneOf[T ~string](what string, value T, choices []T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if choice == value {
			return nil
		}
		names[i] = string(choice)
	}
	return fmt.Errorf("unknown %s %.60q: use one of %s", what, value, strings.Join(names, ", "))
}
