package cli

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/input"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

const longestCode = 4 << 10

func (a *app) inviteCommand() *cobra.Command {
	var in ops.InviteInput
	lasts := span{value: ops.DefaultInviteTime}
	cmd := &cobra.Command{
		Use:     "invite",
		Short:   "Print a single-use code that pairs another machine with this one",
		Example: "  fleet invite\n  fleet invite --guest --fleet bridge --for 2h",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			in.For = lasts.value
			invitation, err := a.Invite(cmd.Context(), in)
			if err == nil && !a.json {
				who := "your other machine; it gets every fleet, and your full trust"
				if in.Guest {
					who = "the guest's machine; it gets " + invitation.Fleet + " and nothing else"
				}
				a.note("run `fleet pair CODE` on " + who + ". The code works once, until " +
					invitation.Expires.Local().Format(time.DateTime) + ", and leads to " + strings.Join(invitation.Addresses, ", "))
			}
			return show(a, func(w io.Writer, i control.Invitation) { view.Printf(w, "%s\n", i.Code) })(invitation, err)
		},
	}
	cmd.Flags().BoolVar(&in.Guest, "guest", false, "invite someone else's machine, to one bridge fleet")
	cmd.Flags().Var(&lasts, "for", "how long the code lasts (default 15m)")
	cmd.Flags().StringArrayVar(&in.Addresses, "address", nil, "another `HOST:PORT` that leads here, such as a DNS name or a forwarded port")
	return cmd
}

func (a *app) pairCommand() *cobra.Command {
	var in control.PairRequest
	var timeout span
	cmd := &cobra.Command{
		Use:     "pair CODE",
		Short:   "Accept a code from `fleet invite`, and wait for the fleets to arrive",
		Example: "  fleet pair fleet-own-aeagw...\n  ssh desk fleet invite | fleet pair",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if in.Code = strings.Join(args, ""); in.Code == "" && isTerminal(a.stdin) {
				return errors.New("give the code that `fleet invite` printed on the other machine: fleet pair CODE")
			} else if in.Code == "" || in.Code == "-" {
				if in.Code, err = input.Text(a.stdin, "-", "the code", longestCode); err != nil {
					return err
				}
			}
			in.Timeout = timeout.value
			ctx, stop := new(span).wait(cmd)
			defer stop()
			paired, err := a.Pair(ctx, in, a.progress)
			a.progress("")
			return show(a, view.Paired)(paired, err)
		},
	}
	cmd.Flags().StringVar(&in.Merge, "merge", "", "with a guest's code: share your own fleet `TOPIC` too, which has the name of theirs")
	cmd.Flags().Var(&timeout, "timeout", "give up when nothing has happened for this long (default 30s; 2m across the internet)")
	return cmd
}

// progress rewrites one line of a terminal, and prints nothing anywhere else.
func (a *app) progress(text string) {
	if isTerminal(a.stderr) {
		view.Printf(a.stderr, "\r\x1b[K%.78s", view.Line(text))
	}
}

func (a *app) machinesCommand() *cobra.Command {
	var stock control.StockRequest
	add := &cobra.Command{
		Use:     "add DEVICE-ID",
		Short:   "Share a fleet with a stock Syncthing, which can carry mail but signs nothing",
		Example: "  fleet machines add MFZWI3D-BONSGYC-YLTMRWG-C43ENR5-QXGZDMM-FZWI3DP-BONSGYY-LTMRWAD --fleet shop --name nas",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stock.Device = strings.Join(args, "")
			return show(a, view.Added)(a.AddMachine(cmd.Context(), stock))
		},
	}
	add.Flags().StringVar(&stock.Name, "name", "", "call it `NAME`: its host name, for `who` and `sent` to know its agents")
	add.Flags().StringArrayVar(&stock.Addresses, "address", nil, "dial it at `HOST:PORT` (default: find it by discovery, or let it dial)")

	cmd := parent(&cobra.Command{
		Use:     "machines",
		Short:   "List your machines and the work that each takes; add a stock Syncthing, or revoke one",
		Example: "  fleet machines",
	}, add, &cobra.Command{
		Use:     "remove NAME",
		Short:   "Revoke a machine, on all of yours",
		Example: "  fleet machines remove old-laptop",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(a, view.Removed)(a.RemoveMachine(cmd.Context(), args[0]))
		},
	})
	return withDefault(cmd, func(cmd *cobra.Command, _ []string) error {
		return show(a, view.Machines)(a.MachinesAtWork(cmd.Context()))
	})
}
