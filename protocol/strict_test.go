package protocol_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// This reader shares nothing with the package. It takes only what fleet.mjs is
// known to read: one line for each key, holding a JSON string, a single-quoted
// string, a bare word or null.

// A JavaScript "." stops at any of these line ends.
var strictLine = regexp.MustCompile(`^([a-z_]+): ("[^\r\x{2028}\x{2029}]*"|'[^']*'|[A-Za-z0-9_./-]+)$`)

func strictFields(text string) (map[string]string, error) {
	fields := map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		if strings.HasPrefix(line, "#") {
			continue
		}
		match := strictLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("not a flat field: %q", line)
		}
		key, value := match[1], match[2]
		if _, repeated := fields[key]; repeated {
			return nil, fmt.Errorf("the key %s comes twice", key)
		}
		switch {
		case value == "null":
			value = ""
		case value[0] == '\'':
			value = value[1 : len(value)-1]
		case value[0] == '"':
			if err := json.Unmarshal([]byte(value), &value); err != nil {
				return nil, err
			}
		}
		fields[key] = value
	}
	return fields, nil
}

func strictMessage(text string) (header, body string, err error) {
	rest, opened := strings.CutPrefix(text, "---\n")
	header, body, closed := strings.Cut(rest, "\n---\n")
	if !opened || !closed {
		return "", "", fmt.Errorf("no front matter in %q", text)
	}
	return header + "\n", body, nil
}

var strictFileName = regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3}Z--([a-z0-9][a-z0-9-]{0,39})--([0-9a-f]+)\.md$`)
