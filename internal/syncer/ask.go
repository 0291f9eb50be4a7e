package syncer

import (
	"context"
	"errors"
	"time"

	"github.com/syncthing/syncthing/lib/protocol"

	"github.com/fleetfs/fleet/internal/pace"
)

// A question travels as a BEP request for a block in this folder, which no one
// has. So pairing needs no port of its own, and works through a relay.
const askFolder = "fleet+ask"

// The ways in which Ask gets no answer.
var (
	ErrUnreachable = errors.New("the device cannot be reached")
	ErrHungUp      = errors.New("the device was reached, and does not accept this one")
)

// Ask waits for a connection to a device of the plan, and returns what its Host
// answers.
func (e *Engine) Ask(ctx context.Context, device string, question []byte, patience time.Duration) ([]byte, error) {
	// The first to close could be the spare of two connections made at once.
	const refusals, secondChance = 2, 2 * time.Second
	tried := map[string]bool{}
	for deadline := time.Now().Add(patience); len(tried) < refusals && time.Now().Before(deadline); {
		if link := e.linkTo(device); link != nil && !tried[link.ConnectionID()] {
			reply, err := link.Request(ctx, &protocol.Request{Folder: askFolder, Name: "question", Size: 1, Hash: question})
			if !errors.Is(err, protocol.ErrClosed) {
				return reply, err
			}
			tried[link.ConnectionID()], deadline = true, time.Now().Add(secondChance)
		}
		if !pace.Sleep(ctx, time.Millisecond) {
			return nil, ctx.Err()
		}
	}
	if len(tried) == 0 {
		return nil, ErrUnreachable
	}
	return nil, ErrHungUp
}

func (e *Engine) linkTo(device string) protocol.Connection {
	if s := e.running.Load(); s != nil {
		id := deviceID(device)
		for _, link := range s.allLinks() {
			if link.DeviceID() == id {
				return link
			}
		}
	}
	return nil
}

type answer []byte

func (a answer) Data() []byte { return a }
func (answer) Close()         {}
func (answer) Wait()          {}
