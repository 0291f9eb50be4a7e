package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) watchCommand() *cobra.Command {
	var in ops.WatchInput
	var every span
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Wait for mail at no cost, printing a line for each unread message",
		Example: "  fleet watch --as api --once --timeout 540",
		Args:    arguments(0, 0),
	}
	cmd.Flags().BoolVar(&in.Once, "once", false, "exit as soon as there is unread mail")
	cmd.Flags().BoolVar(&in.AllFleets, "all-fleets", false, "watch every fleet that your name has joined")
	cmd.Flags().Var(&every, "every", "how often to look when no file event comes (default: the setting watch.every)")
	timeout := timeoutFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in.Every = every.value
		if every.given && every.value == 0 {
			return errors.New("--every must be more than 0")
		}
		ctx, cancel := timeout.wait(cmd)
		defer cancel()
		return a.watch(ctx, in)
	}
	return cmd
}

// watch prints JSON as one array with --once, and as one object on each line
// without it.
func (a *app) watch(ctx context.Context, in ops.WatchInput) error {
	gathered := []ops.Arrival{}
	err := a.Watch(ctx, in, func(arrivals []ops.Arrival) error {
		for _, arrival := range arrivals {
			switch {
			case a.json && in.Once:
				gathered = append(gathered, arrival)
			case a.json:
				_ = view.JSON(a.out, arrival) // the flush reports it
			case in.AllFleets:
				view.Printf(a.out, "[%s] ", view.Line(arrival.Fleet))
				fallthrough
			default:
				view.Arrival(a.out, arrival)
			}
		}
		return a.out.Flush()
	})
	timedOut := errors.Is(err, context.DeadlineExceeded)
	if a.json && in.Once && (err == nil || timedOut) {
		_ = view.JSON(a.out, gathered)
	} else if timedOut && !a.json {
		view.Printf(a.out, view.NoNewMail)
	}
	return err
}
