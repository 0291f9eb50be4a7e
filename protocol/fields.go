package protocol

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"unicode"
)

// A Field is one `key: value` line. An empty value is written as null.
type Field struct{ Key, Value string }

// Fields are the flat lines that cards, records and front matter are made of.
// What Encode writes is also valid YAML.
type Fields []Field

// ParseFields reads the lines of a file, skipping any that hold no field.
func ParseFields(data []byte) Fields {
	const usual = 32 // at most, so that a file of blank lines costs nothing
	text := Text(data)
	fields := make(Fields, 0, min(strings.Count(text, "\n"), usual))
	for key, value := range scanFields(text) {
		fields = append(fields, Field{key, value})
	}
	return fields
}

// Get returns the last value given for key, or "".
func (f Fields) Get(key string) (value string) {
	for _, field := range f {
		if field.Key == key {
			value = field.Value
		}
	}
	return value
}

// Encode writes one line for each field.
func (f Fields) Encode() []byte { return f.appendTo(nil) }

func (f Fields) appendTo(out []byte) []byte {
	for _, field := range f {
		out = append(append(out, field.Key...), ": "...)
		out = append(appendValue(out, field.Value), '\n')
	}
	return out
}

// withOptional adds a field only if it has a value.
func (f Fields) withOptional(key, value string) Fields {
	if value == "" {
		return f
	}
	return append(f, Field{key, value})
}

func scanFields(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for line := range strings.Lines(text) {
			key, value, found := strings.Cut(line, ":")
			key = strings.TrimSpace(key)
			if found && validKey(key) && !yield(key, parseValue(strings.TrimSpace(value))) {
				return
			}
		}
	}
}

func validKey(key string) bool { return spelledWith(key, maxTopic, isLetterOrDigit, "_-") }

func parseValue(raw string) string {
	if value, rest, ok := cutQuoted(raw); ok {
		if rest = strings.TrimSpace(rest); rest == "" || rest[0] == '#' {
			return value
		}
	}
	for i := range len(raw) {
		if raw[i] == '#' && (i == 0 || raw[i-1] == ' ' || raw[i-1] == '\t') {
			raw = strings.TrimSpace(raw[:i])
			break
		}
	}
	if raw == "null" {
		return ""
	}
	return raw
}

// cutQuoted splits a leading JSON or single-quoted string from what follows.
func cutQuoted(raw string) (value, rest string, ok bool) {
	if raw == "" || raw[0] != '"' && raw[0] != '\'' {
		return "", "", false
	}
	quote, escaped := raw[0], false
	for i := 1; i < len(raw); i++ {
		switch {
		case quote == '"' && raw[i] == '\\', quote == '\'' && strings.HasPrefix(raw[i:], "''"):
			escaped = true
			i++
		case raw[i] != quote:
		case !escaped:
			return raw[1:i], raw[i+1:], true
		case quote == '\'':
			return strings.ReplaceAll(raw[1:i], "''", "'"), raw[i+1:], true
		default:
			return unescapeJSON(raw[:i+1]), raw[i+1:], true
		}
	}
	return "", "", false
}

// unescapeJSON keeps the backslashes of a string that is not JSON, such as a
// Windows path typed between quotes.
func unescapeJSON(quoted string) (value string) {
	if json.Unmarshal([]byte(quoted), &value) != nil {
		return quoted[1 : len(quoted)-1]
	}
	return value
}

func appendValue(out []byte, value string) []byte {
	switch value {
	case "":
		return append(out, "null"...)
	case "null", "true", "false", "yes", "no", "on", "off", "y", "n": // YAML gives these a type
	default:
		if spelledWith(value, maxTopic, isLower, "0123456789-") {
			return append(out, value...)
		}
	}
	return appendQuoted(out, value)
}

// appendQuoted writes a string that JSON and YAML read alike. A JSON encoder
// would leave characters raw that YAML forbids or takes for a line break.
func appendQuoted(out []byte, value string) []byte {
	out = append(out, '"')
	for _, r := range value {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case unicode.IsControl(r), r == '\u2028', r == '\u2029', r == '\uFEFF', r == '\uFFFE', r == '\uFFFF':
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}
