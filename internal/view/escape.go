// Package view turns the results of package ops into text, for every adapter.
//
// Whatever came from the folder passes through Line or Block, so that a sender
// cannot forge a row or a header, or reach the reader's terminal.
package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line makes text safe to show within one line.
func Line(text string) string { return escape(text, "") }

// Block makes text safe to show as lines of its own.
func Block(text string) string { return escape(text, "\n\t") }

// Quote writes another agent's text with a mark before each line, so that none
// of it can pass for ours.
func Quote(w io.Writer, text string) {
	for line := range strings.Lines(Block(text)) {
		if line = strings.TrimSuffix(line, "\n"); line == "" {
			Printf(w, ">\n")
		} else {
			write(w, "> ", line, "\n")
		}
	}
}

// Quoted returns what Quote writes.
func Quoted(text string) string {
	var quoted strings.Builder
	Quote(&quoted, text)
	return quoted.String()
}

// unsafe reports whether a character moves the cursor, starts an escape or
// reorders the text around it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || '\u2028' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

func escape(text, allowed string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); i++ {
		if c := text[i]; ' ' <= c && c <= '~' || strings.IndexByte(allowed, c) >= 0 {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if unsafe(r) || size == 1 { // one byte here is a control or not UTF-8
			quoted := fmt.Sprintf("%+q", text[i:i+size])
			out.WriteString(text[copied:i] + quoted[1:len(quoted)-1])
			copied = i + size
		}
		i += size - 1
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// JSON writes a value on one line. Beyond what JSON requires, it escapes the
// characters that a terminal would act on.
func JSON[T any](w io.Writer, value T) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data, copied := buffer.Bytes(), 0
	for i, c := range data {
		if c != 0x7f && c != 0xc2 && c != 0xe2 { // the first bytes of what is unsafe and still raw
			continue
		}
		if r, size := utf8.DecodeRune(data[i:]); unsafe(r) {
			Printf(w, `%s\u%04x`, data[copied:i], r)
			copied = i + size
		}
	}
	_, err := w.Write(data[copied:])
	return err
}

// Printf writes to an output that is buffered, and whose error its owner
// checks when it flushes.
func Printf(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func write(w io.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = io.WriteString(w, part)
	}
}

func indent(w io.Writer, text string) {
	for line := range strings.Lines(Block(text)) {
		write(w, strings.TrimRight("  "+line, " \n"), "\n")
	}
}

func paragraph(w io.Writer, text string) {
	if text != "" {
		write(w, Block(text), "\n")
	}
}
