package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// A jsonDoc is a JSON file that keeps its order and layout when edited. Values
// are named by JSON pointers, such as /hooks/Stop.
type jsonDoc struct {
	root            hujson.Value
	newline, indent string
}

func parseJSON(text string) (*jsonDoc, error) {
	doc := &jsonDoc{newline: newlineOf(text), indent: "  "}
	if strings.TrimSpace(text) == "" {
		text = "{}" + doc.newline
	}
	var err error
	if doc.root, err = hujson.Parse([]byte(text)); err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if !doc.root.IsStandard() {
		return nil, errors.New("it has a comment or a trailing comma, for which the tool ignores the whole file: take that out")
	}
	top, ok := doc.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must hold one JSON object")
	}
	if len(top.Members) > 0 {
		if _, indent, found := cutLast(string(top.Members[0].Name.BeforeExtra), "\n"); found {
			doc.indent = cmp.Or(indent, doc.indent)
		}
	}
	return doc, nil
}

func (d *jsonDoc) String() string { return d.root.String() }

func (d *jsonDoc) has(pointer string) bool { return d.root.Find(pointer) != nil }

// decode reads a value, and reports whether it is there and fits.
func (d *jsonDoc) decode(pointer string, into any) bool {
	found := d.root.Find(pointer)
	return found != nil && json.Unmarshal(found.Pack(), into) == nil
}

// put replaces a value or adds it, with the containers above it. A pointer that
// ends in /- adds to a list.
func (d *jsonDoc) put(pointer string, value any) error {
	depth := strings.Count(pointer, "/")
	parsed, err := d.format(value, depth)
	if err != nil {
		return err
	}
	if found := d.root.Find(pointer); found != nil {
		found.Value = parsed.Value
		return nil
	}
	above, key, _ := cutLast(pointer, "/")
	parent := d.root.Find(above)
	switch {
	case parent == nil && key == "-":
		return d.put(above, []any{value})
	case parent == nil:
		return d.put(above, map[string]any{key: value})
	}
	switch container := parent.Value.(type) {
	case *hujson.Array:
		if key == "-" {
			if parsed.BeforeExtra = d.lineAt(depth); len(container.Elements) == 0 {
				container.AfterExtra = d.lineAt(depth - 1)
			}
			container.Elements = append(container.Elements, parsed)
			return nil
		}
	case *hujson.Object:
		if key != "-" {
			if parsed.BeforeExtra = hujson.Extra(" "); len(container.Members) == 0 {
				container.AfterExtra = d.lineAt(depth - 1)
			}
			name := hujson.Value{BeforeExtra: d.lineAt(depth), Value: hujson.String(key)}
			container.Members = append(container.Members, hujson.ObjectMember{Name: name, Value: parsed})
			return nil
		}
	}
	return fmt.Errorf("its %q has the wrong type", strings.ReplaceAll(above[1:], "/", "."))
}

func (d *jsonDoc) format(value any, depth int) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	parsed, err := hujson.Parse([]byte(strings.ReplaceAll(text.String(), "\n", d.newline)))
	return hujson.Value{Value: parsed.Value}, err
}

// lineAt starts a new line, indented to a depth.
func (d *jsonDoc) lineAt(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

func newlineOf(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func cutLast(text, separator string) (before, after string, found bool) {
	i := strings.LastIndex(text, separator)
	if i < 0 {
		return "", text, false
	}
	return text[:i], text[i+len(separator):], true
}
