package cli

import (
	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/view"
)

func (a *app) repoCommand() *cobra.Command {
	var repo repos.Repo
	add := &cobra.Command{
		Use:     "add PATH",
		Short:   "Accept work in a repository; add it again to change its options",
		Example: `  fleet repo add ~/src/shop --setup "npm ci"`,
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in := ops.AddRepoInput{Path: args[0], Name: repo.Name, Base: repo.Base}
			if cmd.Flags().Changed("setup") {
				in.Setup = &repo.Setup
			}
			if cmd.Flags().Changed("unconfined") {
				in.Unconfined = &repo.Unconfined
			}
			return show(a, view.RepoAdded)(a.AddRepo(cmd.Context(), in))
		},
	}
	add.Flags().StringVar(&repo.Name, "name", "", "its `NAME` on all your machines (default: the folder's)")
	add.Flags().StringVar(&repo.Base, "base", "", "the `BRANCH` that work starts from (default: the remote's, else the current one)")
	add.Flags().StringVar(&repo.Setup, "setup", "", "a shell `COMMAND` that prepares each writer's worktree")
	add.Flags().BoolVar(&repo.Unconfined, "unconfined", false, "run its agents with no sandbox, so that they can do whatever you can")
	list := &cobra.Command{
		Use:     "list",
		Short:   "List this machine's repositories",
		Example: "  fleet repo list",
		Args:    arguments(0, 0),
		RunE:    func(*cobra.Command, []string) error { return show(a, view.Repos)(ops.Repos()) },
	}
	remove := &cobra.Command{
		Use:     "remove NAME",
		Short:   "Start no more work in a repository",
		Example: "  fleet repo remove shop",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return show(a, view.RepoRemoved)(a.RemoveRepo(cmd.Context(), args[0]))
		},
	}
	return parent(&cobra.Command{
		Use:     "repo",
		Short:   "Choose the repositories in which this machine accepts work",
		Example: add.Example,
	}, add, list, remove)
}
