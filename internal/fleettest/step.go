package fleettest

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// Step is one answer of the model: words, a tool call or an HTTP error.
type Step struct {
	// Header is added to the response, for rate limits.
	Header http.Header

	text    string
	call    func(api) toolCall
	status  int
	failure string
	dropped bool
	stall   <-chan struct{}
}

type toolCall struct {
	server string // the MCP server, or empty for a built-in tool
	name   string
	input  any
}

// api is one vendor's wire format, and the built-in tools of its client.
type api interface {
	shell(command string) toolCall
	create(path, line string) toolCall
	stream(events eventStream, model, text string, call *toolCall)
}

// Say ends the turn with text.
func Say(text string) Step { return Step{text: text} }

// Shell runs a command with the client's own shell tool.
func Shell(command string) Step {
	return Step{call: func(a api) toolCall { return a.shell(command) }}
}

// Create writes a file of one line with the client's own editing tool.
func Create(path, line string) Step {
	return Step{call: func(a api) toolCall { return a.create(path, line) }}
}

// Call calls a built-in tool by name.
func Call(tool string, input any) Step { return MCP("", tool, input) }

// MCP calls a tool of an MCP server.
func MCP(server, tool string, input any) Step {
	return Step{call: func(api) toolCall { return toolCall{server, tool, input} }}
}

// Fail answers with an HTTP error and a JSON body.
func Fail(status int, body string) Step { return Step{status: status, failure: body} }

// Drop closes the connection without an answer.
func Drop() Step { return Step{dropped: true} }

// Stall streams a text, and does not finish it. The connection is dropped once until closes.
func Stall(text string, until <-chan struct{}) Step { return Step{text: text, stall: until} }

func (s Step) write(w http.ResponseWriter, a api, request *Request) {
	if s.dropped {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), s.Header)
	if s.status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(s.status)
		_, _ = fmt.Fprint(w, s.failure)
		return
	}
	var call *toolCall
	if s.call != nil {
		call = new(s.call(a))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	a.stream(eventStream{w, s.stall}, request.model, s.text, call)
}

type eventStream struct {
	w     http.ResponseWriter
	stall <-chan struct{}
}

// hang does not return, if the step stalls.
func (e eventStream) hang() {
	if e.stall != nil {
		_ = http.NewResponseController(e.w).Flush()
		<-e.stall
		panic(http.ErrAbortHandler)
	}
}

// send writes one server-sent event. Each %s in fields, which are the JSON
// members after "type", stands for the next value encoded as JSON.
func (e eventStream) send(kind, fields string, values ...any) {
	for i, value := range values {
		values[i] = toJSON(value)
	}
	if fields != "" {
		fields = "," + fmt.Sprintf(fields, values...)
	}
	_, _ = fmt.Fprintf(e.w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fields)
}

func toJSON(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }
