package fake

import (
	"context"
	"crypto/rand"
	"runtime"

	"github.com/fleetfs/fleet/internal/harness"
)

// A Turn is what an agent function acts through. Once the turn is interrupted
// or the run ends, its next method call ends the function, like t.FailNow.
type Turn struct {
	Run *Run
	// Messages opened the turn.
	Messages []harness.Message
	// Context ends with the turn.
	Context context.Context

	cancel  context.CancelFunc
	failure *harness.Failure
}

func (t *Turn) play() {
	defer func() {
		r := t.Run
		r.mu.Lock()
		defer r.mu.Unlock()
		for id := range r.asks {
			delete(r.asks, id)
			r.Emit(harness.Retracted{ID: id})
		}
		r.Emit(harness.TurnEnded{Interrupted: t.Context.Err() != nil, Failure: t.failure})
		t.cancel()
		r.turn = nil
		r.openTurn()
	}()
	if agent := t.Run.tool.Agent; agent != nil {
		agent(t)
	} else {
		t.Say("ok")
	}
}

func (t *Turn) leaveIfOver() {
	if t.Context.Err() != nil {
		runtime.Goexit()
	}
}

// Say says something.
func (t *Turn) Say(text string) {
	t.leaveIfOver()
	t.Run.Emit(harness.Text{Text: text})
}

// Tool runs work as a shell command, and returns the messages that followed
// it. An interrupt does not wait for work.
func (t *Turn) Tool(command string, work func()) []harness.Message {
	t.leaveIfOver()
	id, done := rand.Text(), make(chan struct{})
	t.Run.Emit(harness.ToolStarted{ID: id, Name: "shell", Input: command})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
	case <-t.Context.Done():
	}
	t.Run.mu.Lock()
	defer t.Run.mu.Unlock()
	t.Run.Emit(harness.ToolEnded{ID: id, Failed: t.Context.Err() != nil})
	t.leaveIfOver()
	return t.Run.takeAll()
}

// Ask waits for an answer. It fills in the id.
func (t *Turn) Ask(ask harness.Asked) (answer harness.Answer) {
	t.leaveIfOver()
	ask.ID = rand.Text()
	reply := make(chan harness.Answer, 1)
	t.Run.mu.Lock()
	t.Run.asks[ask.ID] = reply
	t.Run.mu.Unlock()
	t.Run.Emit(ask)
	select {
	case answer = <-reply:
	case <-t.Context.Done():
		runtime.Goexit()
	}
	return answer
}

// Fail ends the turn with a failure. It does not return.
func (t *Turn) Fail(failure harness.Failure) {
	t.leaveIfOver()
	t.failure = &failure
	runtime.Goexit()
}
