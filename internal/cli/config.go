package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) configCommand() *cobra.Command {
	var everywhere bool
	set := &cobra.Command{
		Use:               "set KEY VALUE",
		Short:             `Change a setting; "" restores its default`,
		Example:           "  fleet config set watch.every 2s",
		Args:              arguments(2, 2),
		ValidArgsFunction: complete(completeSettings),
		RunE: func(cmd *cobra.Command, args []string) error {
			report := show(a, func(w io.Writer, s ops.SettingValue) { view.Printf(w, "%s: %s\n", s.Key, view.Line(s.Value)) })
			if everywhere {
				return report(a.SetEverywhere(cmd.Context(), args[0], args[1]))
			}
			return report(a.SetSetting(args[0], args[1]))
		},
	}
	set.Flags().BoolVar(&everywhere, "everywhere", false, "set it on all your machines; one with a value of its own keeps that")
	return parent(&cobra.Command{
		Use:     "config",
		Short:   "Read and change this machine's settings",
		Example: "  fleet config list",
	}, &cobra.Command{
		Use:               "get KEY",
		Short:             "Print a setting",
		Example:           "  fleet config get watch.every",
		Args:              arguments(1, 1),
		ValidArgsFunction: complete(completeSettings),
		RunE: func(_ *cobra.Command, args []string) error {
			return show(a, func(w io.Writer, s ops.SettingValue) { view.Printf(w, "%s\n", view.Block(s.Value)) })(ops.GetSetting(args[0]))
		},
	}, set, &cobra.Command{
		Use:     "list",
		Short:   "List every setting",
		Example: "  fleet config list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Settings)(ops.ListSettings()) },
	})
}

func (a *app) doctorCommand() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Name each problem with its fix; exits 1 if any remains",
		Example: "  fleet doctor --fix",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			findings, err := a.Doctor(cmd.Context(), fix)
			err = show(a, view.Findings)(findings, err)
			if err == nil && slices.ContainsFunc(findings, func(f ops.Finding) bool { return !f.Fixed }) {
				return exitFailure
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "make the repairs that lose nothing")
	return cmd
}
