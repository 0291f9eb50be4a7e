package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/skill"
)

// sharedSkillCommands manage the person's own skills.
func (a *app) sharedSkillCommands() []*cobra.Command {
	var in ops.SkillInput
	add := &cobra.Command{
		Use:     "add DIR",
		Short:   "Give a skill to your supervised agents, on every machine and in every tool",
		Example: "  fleet skill add ~/skills/release\n  fleet skill add ./migrations --this-fleet",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.Dir = args[0]
			return show(a, view.SkillChanged("added"))(a.AddSkill(cmd.Context(), in))
		},
	}
	remove := &cobra.Command{
		Use:     "remove NAME",
		Short:   "Stop giving them a skill",
		Example: "  fleet skill remove release",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.Name = args[0]
			return show(a, view.SkillChanged("removed"))(a.RemoveSkill(cmd.Context(), in))
		},
	}
	for _, cmd := range []*cobra.Command{add, remove} {
		thisFleetFlag(cmd, &in.ThisFleet)
		keyFlag(cmd, &in.Key)
	}
	return []*cobra.Command{add, remove, {
		Use:     "list",
		Short:   "List your skills, and this fleet's",
		Example: "  fleet skill list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Skills)(a.Skills()) },
	}}
}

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
