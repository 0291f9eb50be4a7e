//go:build linux

package standing_test

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/testbin"
)

// holding leaves out the coding tool's own files.
func holding(dir, text string) []string {
	return slices.DeleteFunc(testbin.FilesHolding(dir, text), func(path string) bool { return strings.Contains(path, "/state/") })
}

func TestAuthoringFromAScript(t *testing.T) {
	d := standIn(t)
	file := d.file("\ufeff" + strings.ReplaceAll(document("notes", ""), ", ", ",\r\n"))
	d.Refuses("only a person", "author", "--definition", file, "--review", "--as", "worker")
	first := d.review("--definition", file, "--key", "k")
	require.Equal(t, first, d.review("--definition", file, "--key", "k"))
	d.Refuses("different request", "author", "--definition", file, "--review", "--name", "other", "--key", "k")
	require.True(t, strings.HasSuffix(d.Fleet("author", first.ID, "--review"), "\nReview digest: "+first.Digest+"\n"))
	require.Len(t, nodetest.Get[[]ops.StandingAgent](d, "standing", "list"), 1, "a draft starts nothing, and the refresh is listed")

	d.Fleet("author", first.ID, "--no-input", "--name", "other")
	d.Fleet("author", first.ID, "--no-input", "--name", "notes")
	d.Refuses("changed since that review", saving(first)...)
	first, rival := d.review(first.ID), d.review("--definition", file)
	require.Equal(t, d.Fleet(saving(first)...), d.Fleet(saving(first)...))
	d.Refuses("is in use", saving(rival)...)
	d.Refuses("is in use", "author", "--definition", file, "--review")

	d.Fleet("author", "rename", rival.ID, "Second\ntry")
	require.Equal(t, "Second", nodetest.Get[[]draft.Draft](d, "author", "list")[0].Title)
	d.Fleet("author", "delete", rival.ID)
	d.Refuses("no draft", saving(rival)...)

	d.Fleet("author", first.ID, "--publish", "mine")
	d.Refuses("never changes", "author", "--from", "assistant", "--publish", "mine")
	require.Equal(t, first.Definition.Instructions, d.review("--from", "mine", "--name", "copy").Definition.Instructions)

	output, code := d.Pipe("", saving(d.review("--definition", d.file(document("-needy", `"credentials": ["KEY"], "repositories": ["acme/shop"]`))))...)
	require.Equal(t, 1, code)
	testbin.Contains(t, output, "is installing", "fleet secret set KEY", "fleet repo add PATH --name shop", "fleet standing resume needy-")
	inbox := nodetest.Get[[]ops.StandingAgent](d, "standing", "list")[0].Inbox
	d.Refuses("is installing", "steer", inbox, "hello")
	d.setSecret("KEY", "a-long-secret")
	_, err := d.Run("standing", "resume", inbox)
	require.Error(t, err)
	d.addRepo()
	require.Contains(t, d.Fleet("standing", "resume", "--", "-needy"), "is active")
	require.Equal(t, "ok", d.ask(inbox, "hello"))
}

func TestMistakesAreNamed(t *testing.T) {
	d := standIn(t)
	require.True(t, d.review("--definition", d.file(document("fine", `"model": "large"`))).Prerequisites[0].Met, "on a machine that takes no work yet")
	odd := d.review("--definition", d.file(document("release-log", `"model": "nonsense"`)))
	d.Refuses("not the digest", "author", odd.ID, "--no-input", "--save", "--review-digest", "abc")
	output, code := d.Pipe("", saving(odd)...)
	require.Equal(t, 1, code)
	require.Contains(t, output, "is installing")
	require.Contains(t, output, "lacks the model nonsense")
	require.Contains(t, d.Fleet("standing", "list"), "lacks the model nonsense")
	d.Refuses("release-log", "steer", "releaselog", "hi")
	d.Refuses("the fleet's lead", "author", "--definition", d.file(document("lead", "")), "--review")
	d.Refuses("a host and a port", "config", "set", "webhooks.listen", "19392")
	d.Fleet("standing", "kill", "release-log")
	require.Equal(t, "Deleted release-log\n", d.Fleet("standing", "delete", "release-log"))
}

func TestTheChat(t *testing.T) {
	d := standIn(t)
	editor := filepath.Join(d.Dir, "editor")
	d.Must(os.WriteFile(editor, []byte("#!/bin/sh\nsed -i 's/Keeps notes/By hand/' \"$1\"\n"), 0o700))
	cmd := d.Command("author")
	cmd.Env = append(cmd.Env, "EDITOR="+editor)
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	d.Must(cmd.Start())
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() { watchdog.Reset(0) })
	lines := bufio.NewScanner(output)
	say := func(text, want string) {
		t.Helper()
		_, _ = io.WriteString(input, text+"\n")
		for seen := ""; !strings.Contains(lines.Text(), want) || seen == ""; seen += lines.Text() + "\n" {
			require.True(t, lines.Scan(), "no %q in %s", want, seen)
		}
	}
	current := func() draft.Draft { return nodetest.Get[[]draft.Draft](d, "author", "list")[0] }

	say("@draft scribe;@gate never", "Here it is.")
	d.Must(cmd.Process.Signal(os.Interrupt))
	say("", "it was stopped")
	require.Equal(t, "scribe", current().Definition.Name, "stopping keeps the change")
	say("@say waiting;@gate never", "waiting")
	say("/stop", "it was stopped")
	say("@say half;@fail model_error", "/retry asks again")
	require.Equal(t, "half", current().Chat[2].Reply)
	say("/retry", "half")
	say("/model large", "This chat uses large")
	say("/save", "/review it first")
	say("/review", "Review digest")
	say("/edit", "By hand")
	say("/save", "changed since that review")
	say("/review clerk", "Review digest")
	say("/run @say ran", "> ran")
	say("@draft clerk", "This chat has cost $0.10")
	say("/review", "Review digest")
	say("/save", "/apply changes it")
	say("/apply", "revision 2")
	say("/publish clerk", "Published as clerk")
	say("/delete", "Deleted")
	_ = cmd.Wait()
	require.Empty(t, nodetest.Get[[]draft.Draft](d, "author", "list"))
}
