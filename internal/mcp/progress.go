package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// keepAlive reports progress to a client that asks for it, until stop is called.
// Many give up on a call that is silent for a minute, and a wait lasts longer.
func keepAlive(ctx context.Context, request *sdk.CallToolRequest) (stop func()) {
	const first, longest = time.Second, 15 * time.Second
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	stopped := make(chan struct{})
	var reporting sync.WaitGroup
	reporting.Go(func() {
		for began, pause := time.Now(), first; ; pause = min(2*pause, longest) {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: time.Since(began).Seconds()})
			}
		}
	})
	return func() {
		close(stopped)
		reporting.Wait() // none may follow the answer
	}
}
