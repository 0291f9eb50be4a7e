package cli

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
	"github.com/fleetfs/fleet/skill"
)

func (a *app) skillCommand() *cobra.Command {
	install := &cobra.Command{
		Use:     "install",
		Short:   "Put the skill where Claude Code and Codex look for it",
		Example: "  fleet skill install",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return show(a, func(w io.Writer, installed []skill.Installed) {
				for _, each := range installed {
					view.Printf(w, "installed the skill for %s in %s\n", each.Tool, view.Line(each.Dir))
					for _, kept := range each.Kept {
						view.Printf(w, "  your edited copy is kept as %s\n", view.Line(kept))
					}
				}
			})(skill.InstallForUser(prompts.For(nil).Skill()))
		},
	}
	return parent(&cobra.Command{
		Use:     "skill",
		Short:   "Teach coding agents to use fleet, and share skills of your own",
		Example: "  fleet skill install\n  fleet skill add ~/skills/release",
	}, append([]*cobra.Command{install}, a.sharedSkillCommands()...)...)
}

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
	return parent(&cobra.Command{Use: "config", Short: "Read and change this machine's settings", Example: "  fleet config list"}, &cobra.Command{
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
			if err = show(a, view.Findings)(findings, err); err == nil && slices.ContainsFunc(findings, func(f ops.Finding) bool { return !f.Fixed }) {
				return exitFailure
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "make the repairs that lose nothing")
	return cmd
}

type build struct {
	Version  string `json:"version"`
	Commit   string `json:"commit,omitempty"`
	Protocol int    `json:"protocol"`
}

func version() build {
	b := build{Version: fleet.Version, Protocol: protocol.Version}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				b.Commit = setting.Value
			}
		}
	}
	return b
}

func (b build) String() string {
	if b.Commit == "" {
		return fmt.Sprintf("fleet %s (protocol %d)", b.Version, b.Protocol)
	}
	return fmt.Sprintf("fleet %s (protocol %d, commit %.12s)", b.Version, b.Protocol, b.Commit)
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the versions of this program and of its folder format",
		Example: "  fleet version",
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return show(a, func(w io.Writer, b build) { view.Printf(w, "%s\n", b) })(version(), nil)
		},
	}
}
