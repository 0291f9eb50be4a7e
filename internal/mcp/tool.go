package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// none is the input of a tool that takes no arguments.
type none struct{}

// add offers a verb as a tool. Its description is the prompt tool.NAME, and its
// schema comes from its input's type. Its answer
// is the text that the command would print, which costs a model far less
// than JSON.
func add[In, Result any](s *server, name string, verb func(context.Context, call, In) (Result, error), text func(io.Writer, Result)) {
	schema := schemaOf[In]()
	if s.supervised != nil {
		s.tailor(schema)
	}
	tool := &sdk.Tool{Name: name, Description: s.prompts.Render(prompts.ToolPrefix+name, nil), InputSchema: schema}
	s.offered = append(s.offered, tool)
	sdk.AddTool(s.Server, tool, func(ctx context.Context, request *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, _ any, err error) {
		defer func() {
			if fault := recover(); fault != nil { // the SDK would let it end the node, and every agent with it
				slog.Error("a tool failed", "tool", name, "fault", fault, "stack", string(debug.Stack()))
				err = fmt.Errorf("%s met a fault in fleet, and may have done part of its work: %v", name, fault)
			}
		}()
		call := s.newCall(request)
		defer call.Close()
		defer keepAlive(ctx, request)()
		var answer, notes strings.Builder
		var noting sync.Mutex
		call.Notify = func(note string) {
			noting.Lock()
			defer noting.Unlock()
			view.Printf(&notes, "fleet: %s\n", view.Line(note))
		}
		result, err := verb(ctx, call, in)
		if err != nil {
			return nil, nil, errors.New(notes.String() + view.Line(err.Error()))
		}
		text(&answer, result)
		if ctx.Err() == nil { // a cancelled call's answer reaches no one
			call.ConfirmShown()
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: strings.TrimSuffix(answer.String()+notes.String(), "\n")}}}, nil, nil
	})
}

// quick adapts a verb that does not wait, given as a method of call.
func quick[In, Result any](verb func(call, In) (Result, error)) func(context.Context, call, In) (Result, error) {
	return func(_ context.Context, c call, in In) (Result, error) { return verb(c, in) }
}

// slow adapts a verb that takes a context, given as a method of call.
func slow[In, Result any](verb func(call, context.Context, In) (Result, error)) func(context.Context, call, In) (Result, error) {
	return func(ctx context.Context, c call, in In) (Result, error) { return verb(c, ctx, in) }
}

// bare adapts a verb that takes no input, given as a method of call.
func bare[Result any](verb func(call) (Result, error)) func(context.Context, call, none) (Result, error) {
	return func(_ context.Context, c call, _ none) (Result, error) { return verb(c) }
}

func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[protocol.Type]():     enum(protocol.Types()),
		reflect.TypeFor[protocol.Priority](): enum(protocol.Priorities()),
		reflect.TypeFor[state.Class]():       enum(state.Classes()),
		reflect.TypeFor[protocol.Status]():   enum(protocol.Statuses()),
	}})
	if err != nil {
		panic(err) // a type of ours, which any test of the server meets
	}
	for _, property := range schema.Properties {
		if len(property.Types) == 2 && property.Types[0] == "null" { // some clients cannot express a choice of types
			property.Type, property.Types = property.Types[1], nil
		}
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	schema.Properties["fleet"] = &jsonschema.Schema{Type: "string"}
	return schema
}

func enum[T ~string](values []T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
