package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fleetfs/fleet/internal/cli"
)

func commandPage() string {
	root := cli.Commands()
	page := "# Commands\n\n" + generated + "\nResults go to standard output, and all else to standard error. " +
		"Exit 0 is success, 1 is failure, and 2 is a wait that timed out. Every command takes these flags:\n" + flagTable(root.PersistentFlags())
	contents, sections := "\n| Topic | Commands |\n|---|---|\n", ""
	for _, group := range root.Groups() {
		var links []string
		title := strings.TrimSuffix(group.Title, ":")
		sections += "\n## " + title + "\n"
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				links = append(links, fmt.Sprintf("[%s](#fleet-%[1]s)", cmd.Name()))
				sections += section(cmd)
			}
		}
		contents += row(title, strings.Join(links, ", "))
	}
	return page + contents + sections
}

func section(cmd *cobra.Command) string {
	text := fmt.Sprintf("\n### %s\n\n%s.\n", cmd.CommandPath(), strings.TrimSuffix(cmd.Short, "."))
	if cmd.Long != "" {
		text += "\n```text\n" + cmd.Long + "\n```\n"
	}
	if _, arguments, _ := strings.Cut(cmd.Use, " "); arguments != "" {
		text += "\nArguments: `" + arguments + "`\n"
	}
	text += flagTable(cmd.LocalFlags())
	if !cmd.HasAvailableSubCommands() || cmd.HasAvailableLocalFlags() {
		text += "\n```sh\n" + strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n") + "\n```\n"
	}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			text += section(child)
		}
	}
	return text
}

func flagTable(flags *pflag.FlagSet) (table string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			table += row("`"+name+"`", usage)
		}
	})
	if table == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n|---|---|\n" + table
}
