package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// complete adapts a source of words to the shell's completion. In a list, it
// completes what follows the last comma.
func complete(words func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (choices []cobra.Completion, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndexByte(typed, ',')+1]
		for _, word := range words() {
			if strings.HasPrefix(earlier+word, typed) {
				choices = append(choices, earlier+word)
			}
		}
		return choices, cobra.ShellCompDirectiveNoFileComp
	}
}

func completeFlag(cmd *cobra.Command, name string, words func() []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete(words)))
}

func wordsOf[T ~string](values func() []T) func() []string {
	return func() (words []string) {
		for _, value := range values() {
			words = append(words, string(value))
		}
		return words
	}
}

// quietFleet returns the fleet, or nil. Completion shows no errors.
func (a *app) quietFleet() *fleetfs.Fleet {
	a.Notify = nil
	fleet, _ := a.Fleet()
	return fleet
}

func (a *app) completeAgents() (names []string) {
	if fleet := a.quietFleet(); fleet != nil {
		names, _ = fleet.AgentNames()
	}
	return names
}

func (a *app) completeRecipients() []string { return append(a.completeAgents(), protocol.Everyone) }

func completeTopics() []string {
	return slices.DeleteFunc(ops.Topics(), func(topic string) bool { return protocol.CheckTopic(topic) != nil })
}

// completeIDs offers the unread mail, with subjects for shells that show them.
func (a *app) completeIDs() (ids []string) {
	const most = 200
	a.Notify = nil
	agent, err := a.Agent()
	if err != nil {
		return nil
	}
	unread, _ := agent.Inbox(fleetfs.Filter{Limit: most})
	for _, mail := range unread {
		if protocol.ValidID(mail.ID) {
			ids = append(ids, cobra.CompletionWithDesc(mail.ID, mail.From+": "+view.Line(mail.Subject)))
		}
	}
	return ids
}

func (a *app) completeContext() (names []string) {
	if fleet := a.quietFleet(); fleet != nil {
		files, _ := fleet.ContextFiles()
		for _, file := range files {
			if protocol.ValidName(file.Author) && protocol.CheckTopic(file.Topic) == nil {
				names = append(names, file.Author+"--"+file.Topic)
			}
		}
	}
	return names
}

func completeSettings() (keys []string) {
	for _, setting := range home.Known() {
		keys = append(keys, cobra.CompletionWithDesc(setting.Key, setting.Help))
	}
	return keys
}
