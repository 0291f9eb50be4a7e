package definition

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// Parse reads a Definition. It ignores nothing, and each error starts with the
// path of what is wrong.
func Parse(text string) (d Definition, err error) {
	if err := protocol.CheckText("Definition", text, MaxSize); err != nil {
		return d, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	err = walk(decoder, reflect.TypeFor[Definition](), "")
	if err == nil {
		err = json.Unmarshal([]byte(text), &d)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at := min(max(syntax.Offset, decoder.InputOffset()), int64(len(text)))
		return d, protocol.Pasted(text, fmt.Errorf("line %d is not JSON: %w", 1+strings.Count(text[:at], "\n"), err))
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return d, errors.New("the Definition is empty, or ends before its last }")
	} else if err != nil {
		return d, err
	}
	d.Triggers, d.Tools = append([]Trigger{}, d.Triggers...), append([]Tool{}, d.Tools...)
	return d, d.Check()
}

// walk holds the next value to a type. The decoder alone would take a key in
// any case, or twice, would drop a null, and would not say where it was.
func walk(decoder *json.Decoder, want reflect.Type, path string) error {
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	wrong := func(what string) error {
		return fmt.Errorf("%s: must be %s", cmp.Or(strings.TrimPrefix(path, "."), "the Definition"), what)
	}
	switch want.Kind() {
	case reflect.Struct:
		if token != json.Delim('{') {
			return wrong("an object")
		}
		return walkObject(decoder, want, path)
	case reflect.Slice:
		if token != json.Delim('[') {
			return wrong("a list")
		}
		for i := 0; decoder.More(); i++ {
			if err := walk(decoder, want.Elem(), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
		_, err = decoder.Token()
	case reflect.Float64:
		if token != 1.0 {
			return wrong("1")
		}
	default:
		text, ok := token.(string)
		if !ok {
			return wrong("a string, in quotes")
		} else if text == "" && path != ".instructions_md" {
			return wrong("more than an empty string")
		}
		err = protocol.CheckText(path[1:], text, MaxSize)
	}
	return err
}

func walkObject(decoder *json.Decoder, want reflect.Type, path string) error {
	var keys, seen []string
	for i := range want.NumField() {
		key, _, _ := strings.Cut(want.Field(i).Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		at, i := strings.TrimPrefix(fmt.Sprintf("%s.%.60s", path, key), "."), slices.Index(keys, key)
		if i < 0 {
			return fmt.Errorf("%s: unknown key: %s", at, suggest.Among(key, keys))
		} else if slices.Contains(seen, key) {
			return fmt.Errorf("%s: given twice", at)
		}
		seen = append(seen, key)
		if err := walk(decoder, want.Field(i).Type, "."+at); err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}
