package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/tasks"
)

// RepoAdded confirms a repository.
func RepoAdded(w io.Writer, repo repos.Repo) {
	Printf(w, "added %s (%s); work starts from %s\n", repo.Name, Line(repo.Path), Line(repo.Upstream()))
}

// RepoRemoved confirms that a repository is off the list.
func RepoRemoved(w io.Writer, repo repos.Repo) {
	Printf(w, "removed %s; nothing in %s was deleted\n", Line(repo.Name), Line(repo.Path))
}

// Repos shows a table of repositories.
func Repos(w io.Writer, list []repos.Repo) {
	table(w, list, "no repositories: add one with `fleet repo add PATH`", []string{"NAME", "PATH", "BASE", "CONFINED", "SET-UP"}, func(repo repos.Repo) []string {
		return []string{repo.Name, repo.Path, repo.Upstream(), either(repo.Unconfined, "no", "yes"), repo.Setup}
	})
}

const noHosts = "no machine takes work: run `fleet repo add PATH` on one"

// Hosts shows what each machine offers.
func Hosts(w io.Writer, hosts []tasks.Host) {
	if len(hosts) == 0 {
		write(w, noHosts, "\n")
	}
	for _, host := range hosts {
		Printf(w, "%s: %d of %d slots free%s\n", Line(host.Name), host.Free, host.Slots, either(host.Online, "", ", offline"))
		Printf(w, "  repositories: %s\n", Line(strings.Join(host.Repos, ", ")))
		for _, tool := range host.Tools {
			Printf(w, "  %s: %s\n", Line(tool.Name), Line(cmp.Or(strings.Join(tool.Models, ", "), "any model")))
		}
		for _, fault := range host.Faults("") {
			Printf(w, "  unusable: %s\n", Line(fault))
		}
	}
}

// Usage shows a table of limit windows.
func Usage(w io.Writer, usage []ops.Usage) {
	const unknown = "unknown"
	table(w, usage, noHosts, []string{"MACHINE", "TOOL", "WINDOW", "USED", "LIFTS", "SEEN"}, func(u ops.Usage) []string {
		used, lifts := unknown, unknown
		if u.UsedPercent != nil {
			used = fmt.Sprintf("%.0f%%", *u.UsedPercent)
		}
		if u.Resets != "" {
			lifts = clock(u.Resets)
		}
		return []string{u.Machine, u.Tool, cmp.Or(u.Window, unknown), used, lifts, Age(u.Seen.Time())}
	})
}

// Cleanings shows what can go, what went and what stays.
func Cleanings(w io.Writer, rows []ops.Cleaning) {
	if len(rows) == 0 {
		write(w, "nothing to clean\n")
	}
	for _, row := range rows {
		switch where := row.Name + " on " + Line(row.Machine); {
		case row.Removed:
			Printf(w, "removed  %s\n", where)
		case row.Keep != "":
			Printf(w, "keep     %s: %s\n", where, Line(row.Keep))
		default:
			Printf(w, "can go   %s: %s\n", where, Line(cmp.Or(row.Worktree, "its conversation")))
		}
	}
}
