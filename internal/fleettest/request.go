package fleettest

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

// Request is one call from a coding tool to the model.
type Request struct {
	// Body is the request as it was sent.
	Body []byte
	// Text is every string of the conversation, unescaped, one to a line.
	// Where a tool puts injected text depends on the model, so tests look
	// for it in all of it.
	Text    string
	Arrived time.Time

	t      testing.TB
	model  string
	aside  bool // the tool's own errand, such as naming the conversation
	answer chan Step
}

func parseRequest(t testing.TB, body []byte, arrived time.Time) (*Request, error) {
	var fields struct {
		Model    string          `json:"model"`
		Messages json.RawMessage `json:"messages"`
		Input    json.RawMessage `json:"input"`
	}
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}
	text := allStrings(string(fields.Messages) + string(fields.Input))
	return &Request{
		Body: body, Text: text, Arrived: arrived,
		t: t, model: fields.Model, answer: make(chan Step, 1),
		aside: strings.Contains(text, "Generate a concise, single-line task title") ||
			strings.Contains(string(body), `"tools":[]`) && !strings.Contains(string(body), "standing agent"),
	}, nil
}

func allStrings(document string) string {
	var text strings.Builder
	tokens := json.NewDecoder(strings.NewReader(document))
	for {
		token, err := tokens.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok {
			text.WriteString(s + "\n")
		}
	}
}

// Contains reports whether the conversation so far holds every text.
func (r *Request) Contains(texts ...string) bool {
	for _, text := range texts {
		if !strings.Contains(r.Text, text) {
			return false
		}
	}
	return true
}

// Expect stops the test unless the conversation so far holds every text.
func (r *Request) Expect(texts ...string) *Request {
	r.t.Helper()
	for _, text := range texts {
		if !r.Contains(text) {
			r.t.Fatalf("the model was not told %q; its request ends:\n%s", text, r.Text[max(0, len(r.Text)-4000):])
		}
	}
	return r
}

// Answer replies to the request. It may be called once.
func (r *Request) Answer(step Step) { r.answer <- step }
