package state

import (
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/fleetfs/fleet/protocol"
)

// An Entry is a record that one of the owner's machines signed.
type Entry struct {
	protocol.Record
	// Subject is what the record is about, such as "task/api". The records of
	// one subject are read, and archived, together.
	Subject string
	// Device is the machine that signed it.
	Device string
	// Memo, if set, is shared by the entry's copies, and spares Decode work.
	Memo *atomic.Pointer[Progress]
}

// A Payload is the struct that one kind of record holds. Each field becomes a
// line, under its json name: text as it is, anything else as JSON. Zero values
// are left out, and embedded structs are flattened.
type Payload interface{ RecordKind() string }

// Encode returns a payload's lines.
func Encode(payload Payload) (fields protocol.Fields) {
	for key, field := range fieldsOf(reflect.Indirect(reflect.ValueOf(payload))) {
		switch {
		case field.IsZero(), (field.Kind() == reflect.Slice || field.Kind() == reflect.Map) && field.Len() == 0:
		case field.Kind() == reflect.String:
			fields = append(fields, protocol.Field{Key: key, Value: field.String()})
		default:
			text, err := json.Marshal(field.Interface())
			if err != nil {
				panic(fmt.Sprintf("%T cannot be a record: %v", payload, err))
			}
			fields = append(fields, protocol.Field{Key: key, Value: string(text)})
		}
	}
	return fields
}

// Decode returns an entry's payload, if it is a readable T.
func Decode[T Payload](entry Entry) (payload T, ok bool) {
	if entry.Kind != payload.RecordKind() {
		return payload, false
	}
	// A long task has thousands of steps, and its host folds them at each request.
	if progress, is := any(&payload).(*Progress); is && entry.Memo != nil {
		if known := entry.Memo.Load(); known != nil {
			*progress = *known
			return payload, true
		}
		defer func() {
			if ok {
				entry.Memo.Store(new(*progress))
			}
		}()
	}
	for key, field := range fieldsOf(reflect.ValueOf(&payload).Elem()) {
		if text := entry.Fields.Get(key); text != "" && setField(field, text) != nil {
			return payload, false
		}
	}
	return payload, true
}

// setField spares the common kinds the JSON decoder, whose first use costs more
// than all the rest of a short command.
func setField(field reflect.Value, text string) error {
	switch {
	case field.Kind() == reflect.String:
		field.SetString(text)
	case field.Kind() == reflect.Bool:
		field.SetBool(text == "true")
	case field.CanInt():
		number, err := strconv.ParseInt(text, 10, 64)
		field.SetInt(number)
		return err
	default:
		return json.Unmarshal([]byte(text), field.Addr().Interface())
	}
	return nil
}

func fieldsOf(value reflect.Value) iter.Seq2[string, reflect.Value] {
	return func(yield func(string, reflect.Value) bool) {
		for _, field := range layoutOf(value.Type()) {
			if !yield(field.key, value.FieldByIndex(field.index)) {
				return
			}
		}
	}
}

type fieldPlace struct {
	key   string
	index []int
}

// layouts holds each payload's fields, by its type: reading tags is slow.
var layouts sync.Map

func layoutOf(payload reflect.Type) []fieldPlace {
	known, _ := layouts.Load(payload)
	if layout, ok := known.([]fieldPlace); ok {
		return layout
	}
	var layout []fieldPlace
	for declared := range payload.Fields() {
		if key, _, _ := strings.Cut(declared.Tag.Get("json"), ","); declared.Anonymous {
			for _, inner := range layoutOf(declared.Type) {
				layout = append(layout, fieldPlace{inner.key, slices.Concat(declared.Index, inner.index)})
			}
		} else if key != "" && key != "-" {
			layout = append(layout, fieldPlace{key, slices.Clone(declared.Index)})
		}
	}
	layouts.Store(payload, layout)
	return layout
}
