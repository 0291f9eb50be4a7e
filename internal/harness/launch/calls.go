package launch

import (
	"context"
	"crypto/rand"
	"encoding/json"

	"github.com/fleetfs/fleet/internal/harness"
)

type reply struct {
	result json.RawMessage
	err    error
}

// Call sends the request that wrap makes from a new id, and decodes the
// [Process.Reply] with that id into result, unless that is nil.
func (p *Process) Call(ctx context.Context, result any, wrap func(id string) any) error {
	id, replied := rand.Text(), make(chan reply, 1)
	p.mu.Lock()
	p.calls[id] = replied
	p.mu.Unlock()
	defer p.Reply(id, nil, nil)
	if err := p.Input.Lines(wrap(id)); err != nil {
		return err
	}
	select {
	case reply := <-replied:
		if reply.err != nil || result == nil {
			return reply.err
		}
		return json.Unmarshal(reply.result, result)
	case <-p.done:
		return harness.ErrExited
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Reply ends a [Process.Call], if one waits.
func (p *Process) Reply(id string, result json.RawMessage, err error) {
	if replied, ok := take(p, p.calls, id); ok {
		replied <- reply{result, err}
	}
}

// Ask emits a request for a person, whose answer goes to respond.
func (p *Process) Ask(ask harness.Asked, respond func(harness.Answer) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asks[ask.ID] = respond
	p.Emit(ask)
}

// Answer implements [harness.Run].
func (p *Process) Answer(id string, answer harness.Answer) error {
	respond, open := take(p, p.asks, id)
	if !open {
		return harness.ErrNotAsked
	}
	return respond(answer)
}

// Retract takes back a request that is still open.
func (p *Process) Retract(id string) {
	if _, open := take(p, p.asks, id); open {
		p.Emit(harness.Retracted{ID: id})
	}
}

// EndTurn retracts every open request, and emits the turn's end.
func (p *Process) EndTurn(end harness.TurnEnded) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id := range p.asks {
		delete(p.asks, id)
		p.Emit(harness.Retracted{ID: id})
	}
	p.Emit(end)
}

func take[T any](p *Process, from map[string]T, id string) (T, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	value, ok := from[id]
	delete(from, id)
	return value, ok
}
