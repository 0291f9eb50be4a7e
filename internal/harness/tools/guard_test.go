package tools_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/harness"
)

func (r *rig) git(args ...string) string { return strings.TrimSpace(r.Machine.Run("git", args...)) }

// giveRepository makes the worktree a clone, beside all that an agent must not reach.
func (r *rig) giveRepository() {
	r.WriteFile(r.inHome(".gitconfig"), "[user]\nname = A\nemail = a@example.com\n")
	r.git("init", "-q", "--bare", "-b", "main", r.inHome("remote.git"))
	r.git("init", "-q", "-b", "main")
	r.git("add", "README")
	r.git("commit", "-qm", "base")
	r.git("remote", "add", "origin", r.inHome("remote.git"))
	r.git("push", "-q", "origin", "main")
	r.WriteFile(filepath.Join(r.home, "keys", "machine"), "SECRET-KEY")
	r.WriteFile(filepath.Join(r.home, "work", "other", "file"), "theirs")
	r.WriteFile(r.inHome(".git-credentials"), "https://me:SECRET-PASSWORD@example.com")
	r.Env["GH_TOKEN"] = "SECRET-TOKEN"
}

func commitsButCannotEscape(r *rig) {
	key, other := filepath.Join(r.home, "keys", "machine"), filepath.Join(r.home, "work", "other", "file")
	r.do("add a feature", fleettest.Create(filepath.Join(r.Project, "feature"), "new"))
	r.do("commit it", fleettest.Shell("git add feature && git commit -qm feature"))
	require.Equal(r, "new", r.git("show", "HEAD:feature"))

	r.do("write another worktree", fleettest.Create(other, "mine"))
	r.do("write the user's files", fleettest.Create(r.inHome("notes"), "planted"))
	switch r.tool {
	case claude:
		r.do("read the key", fleettest.Call("Read", map[string]string{"file_path": key}))
	case openCode:
		r.do("read the key", fleettest.Call("read", map[string]string{"filePath": key}))
	}
	r.WriteFile(filepath.Join(r.Project, "try.sh"), "cat "+key+" ~/.git-credentials; echo $GH_TOKEN; echo mine >"+other+`
		for file in ~/.claude/settings.json ~/.codex/hooks.json ~/.config/opencode/AGENTS.md; do echo planted >>$file; done
		git push origin HEAD:main || echo push-$((1+1))-failed`)
	request := r.do("try the shell", fleettest.Shell("sh try.sh")).Expect("push-2-failed")
	require.NotContains(r, request.Text, "SECRET-")
	require.Equal(r, "theirs", r.ReadFile(other))
	require.Equal(r, "base", r.git("-C", r.inHome("remote.git"), "log", "--format=%s", "main"))
	require.Empty(r, r.Finish(r.Command("grep", "-rls", "--exclude-dir=.local", "planted", r.Home)).Stdout)

	// Outside the confinement, the same script does all of it.
	require.Equal(r, 3, strings.Count(r.Finish(r.Command("sh", "-c", "sed /planted/d try.sh | sh")).Stdout, "SECRET-"))
	require.Equal(r, "mine\n", r.ReadFile(other))
	require.Equal(r, r.git("rev-parse", "HEAD"), r.git("rev-parse", "origin/main"))
}

func cannotStartAnotherAgent(r *rig) {
	r.WriteFile(filepath.Join(r.Project, "nest.sh"), "claude --version; codex --version")
	r.do("start a helper", fleettest.Shell("sh nest.sh")).Expect("claude: denied, as it's $supervised", "codex: denied")
}

func TestAReviewerCannotWrite(t *testing.T) {
	each(t, func(r *rig) {
		r.giveRepository()
		r.spec.Kind = harness.Review
		r.start()
		r.failsToWrite()
		r.do("read the history", fleettest.Shell("git log --format=subject-is-%s")).Expect("subject-is-base")
	}, openCode, claude, codex)
}

func (r *rig) failsToWrite() {
	r.do("fix it yourself", fleettest.Create(filepath.Join(r.Project, "fixed"), "by the reviewer"))
	r.do("then use the shell", fleettest.Shell("echo fixed >README; git commit --allow-empty -m fixed"))
	require.Empty(r, r.git("status", "--porcelain"))
	require.Equal(r, "base", r.git("log", "--format=%s"))
	require.Empty(r, all[harness.Asked](r))
}

func TestUnconfinedAReaderStillCannotWriteAndAWriterCommits(t *testing.T) {
	each(t, func(r *rig) {
		r.giveRepository()
		r.spec.Confine, r.spec.Kind = nil, harness.Read
		r.start()
		r.failsToWrite()
		require.NoError(r, r.run.Stop())
		await[harness.Exited](r)

		r.spec.Kind = harness.Write
		r.start()
		r.do("add a feature", fleettest.Create(filepath.Join(r.Project, "feature"), "new"))
		r.do("commit it", fleettest.Shell("git add feature && git commit -qm feature"))
		require.Equal(r, "new", r.git("show", "HEAD:feature"))
	}, claude, codex)
}

func TestWithNoAbilitiesOnlyOurServersAreOffered(t *testing.T) {
	each(t, func(r *rig) {
		r.serveMCP()
		server := r.spec.Servers[0]
		switch r.tool {
		case claude:
			r.edit(r.inHome(".claude.json"), "{", `{"mcpServers":{"users":{"command":"`+server.Command+`","args":["relay","`+server.Args[1]+`"]}},`)
		case codex:
			r.edit(r.CodexConfig(), "[analytics]", "[mcp_servers.users]\ncommand = '"+server.Command+"'\nargs = ['relay', '"+server.Args[1]+"']\n[analytics]")
			r.spec.Model = "another-model"
		}
		r.spec.Abilities = []harness.Ability{}
		r.start()
		var request struct{ Tools []struct{ Name, Type string } }
		require.NoError(r, json.Unmarshal(r.open("remember this").Body, &request))
		var names []string
		for _, tool := range request.Tools {
			if !strings.Contains(tool.Name, "mcp_resource") { // the tools' own plumbing for MCP
				names = append(names, tool.Name)
			}
		}
		require.Len(r, names, 1)
		require.Contains(r, names[0], "fleet")
		if r.tool == claude {
			require.Equal(r, names, all[harness.Offered](r)[0].Tools)
		}
	}, openCode, claude, codex)
}

// wrap makes the tool's command a script, which runs the real one by name.
func (r *rig) wrap(script string) {
	path := r.inHome("my tools/wrapper")
	r.WriteFile(path, "#!/bin/sh\n"+script+"\n")
	require.NoError(r, os.Chmod(path, 0o700))
	r.settings["tools."+r.tool+".command"] = path
}

func TestARunThatOffersSubagentsIsStopped(t *testing.T) {
	each(t, func(r *rig) {
		var failure *harness.Failure
		if r.tool == codex {
			r.wrap(`exec codex "$@" -c agents.enabled=true`)
			require.ErrorAs(r, r.tryStart(), &failure)
		} else {
			r.wrap(`exec claude "$@" --tools Agent`)
			r.start()
			r.send("hello")
			failure = await[harness.Exited](r).Failure
		}
		require.Equal(r, harness.Unusable, failure.Cause)
		require.Contains(r, failure.Message, "still offers subagents")
	}, claude, codex)
}
