package lead

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/claims"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// Lines returns one line for each event. Only the person's own words keep their
// line breaks, each after a mark that no one else's text can start with.
func (b *Board) Lines(render Render, fleet *fleetfs.Fleet, events []state.Event) string {
	var all []string
	for _, event := range events {
		i := slices.IndexFunc(b.Chat, func(m *state.Message) bool { return m.ID == event.Message })
		if i < 0 {
			all = append(all, "- "+render(event.Prompt, event.Values))
			if file := event.Values[fileValue]; file != "" {
				all = append(all, "- "+render("lead.event.mail.file", values{"path": Quote(filepath.Join(fleet.InboxDir(state.Lead), file), longQuote)}))
			}
			continue
		}
		message := b.Chat[i]
		text := Quote(message.Text, len(message.Text))
		if message.Voice == state.PersonVoice {
			text = strings.ReplaceAll(message.Text, "\n", "\n  | ")
		}
		all = append(all, "- "+render(event.Prompt, values{"from": message.By, "order": message.Order, "text": text}))
		for _, attachment := range message.Attachments {
			prompt := "lead.event.attachment"
			if !Arrived(fleet, attachment) {
				prompt = "lead.event.attachment.missing"
			}
			all = append(all, "- "+render(prompt, values{"path": Quote(fleet.Path(attachment.Path), longQuote)}))
		}
	}
	return cmp.Or(strings.Join(all, "\n"), "-")
}

// Arrived reports whether an attachment is here, as it was sent.
func Arrived(fleet *fleetfs.Fleet, attachment protocol.Attachment) bool {
	data, err := fleet.ReadFile(attachment.Path, protocol.MaxAttachment)
	return err == nil && protocol.Hash(data) == attachment.SHA256
}

// Recent returns the end of the chat, for a blank conversation. It leaves out the
// messages that are still to come as events.
func (b *Board) Recent() string {
	const mostMessages, longest = 20, 12 << 10
	var recent []string
	dealt, size := b.dealt(), 0
	for _, message := range slices.Backward(b.Chat) {
		if event, isEvent := eventOf(message); isEvent && !b.heard[event.ID] && !dealt[event.ID] {
			continue
		}
		line := "- " + string(message.Voice) + ": " + Quote(message.Text, usualQuote)
		if size += len(line); len(recent) == mostMessages || size > longest {
			break
		}
		recent = append(recent, line)
	}
	return cmp.Or(strings.Join(newestFirst(recent), "\n"), "-")
}

// Survey gathers the surroundings of a board, from the ledgers of every fleet.
func (b *Board) Survey(own *ledger.Ledger, all []*ledger.Ledger) (around Surroundings) {
	around.Hosts, _ = tasks.Hosts(own) // the digest then shows no slots
	repos := b.repos()
	for _, l := range all {
		stranger := l.Fleet.Topic() != own.Fleet.Topic()
		for _, claim := range claims.Open(l.Fleet) {
			ours := !stranger && slices.ContainsFunc(b.Work, func(w *Work) bool { return w.Ours() && w.Name == claim.Holder })
			if claim.State == state.ClaimHeld && !ours && (!stranger || slices.Contains(repos, claim.Repo)) {
				if stranger {
					claim.Holder = l.Fleet.Topic() + "/" + claim.Holder
				}
				around.Claims = append(around.Claims, claim)
			}
		}
		if !stranger {
			continue
		}
		for _, task := range state.Tasks(l.Entries(state.TaskPrefix)) {
			if task.Open() && task.Spawn.Role == "" && slices.Contains(repos, task.Spawn.Repo) {
				around.Strangers = append(around.Strangers, l.Fleet.Topic()+"/"+task.Name)
			}
		}
	}
	slices.Sort(around.Strangers)
	for _, repo := range repos {
		around.Commits = append(around.Commits, outsideCommits(own, repo)...)
	}
	return around
}

// repos returns the lead's repository, and those in which it has work.
func (b *Board) repos() (repos []string) {
	for _, work := range b.Work {
		if work.Ours() && work.Open() {
			repos = append(repos, work.Spawn.Repo)
		}
	}
	repos = slices.DeleteFunc(append(repos, b.Office.Repo), func(name string) bool { return name == "" })
	slices.Sort(repos)
	return slices.Compact(repos)
}

func outsideCommits(l *ledger.Ledger, repo string) (commits []string) {
	entries := l.Entries(state.MovePrefix(repo))
	slices.SortFunc(entries, func(a, b state.Entry) int { return cmp.Compare(b.Created, a.Created) })
	for _, entry := range entries[:min(len(entries), mostLines)] {
		move, _ := state.Decode[state.BaseMove](entry)
		commits = append(commits, move.Commits...)
	}
	return commits
}
