package node

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/thejerf/suture/v4"
)

// Supervise runs services until ctx ends. One that fails or panics is started
// again, and the others never notice.
func Supervise(ctx context.Context, log *slog.Logger, services ...suture.Service) error {
	spec := suture.Spec{
		FailureThreshold: 2,
		FailureBackoff:   2 * time.Second,
		Timeout:          20 * time.Second,
		EventHook: func(event suture.Event) {
			if kind := event.Type(); kind != suture.EventTypeBackoff && kind != suture.EventTypeResume {
				log.Error("a service failed", "event", event.String())
			}
		},
	}
	all := suture.New("node", spec)
	for _, service := range services {
		// A supervisor backs off as a whole, so each service has its own.
		own := suture.New(fmt.Sprint(service), spec)
		own.Add(contained{service})
		all.Add(own)
	}
	if err := all.Serve(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

// contained hides the errors with which a service would end the whole tree, or
// never be restarted. Syncthing's parts return both kinds.
type contained struct{ suture.Service }

func (c contained) Serve(ctx context.Context) error {
	if err := c.Service.Serve(ctx); ctx.Err() == nil {
		return fmt.Errorf("%v: %v", c.Service, err) //nolint:errorlint // %w would let suture see through it
	}
	return ctx.Err()
}

func (c contained) String() string { return fmt.Sprint(c.Service) }
