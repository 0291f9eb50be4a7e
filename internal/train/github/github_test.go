package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

func connect(t *testing.T, remote traintest.Repo) (*traintest.GitHub, *Client) {
	t.Parallel()
	mock := traintest.NewGitHub(remote)
	mock.PageSize = 2
	client, err := New("git@github.com:acme/shop.git", mock.URL, "main")
	if err != nil {
		t.Fatal(err)
	}
	client.transport.pause = 50 * time.Millisecond
	client.transport.login = func(context.Context) (string, error) { return traintest.Token, nil }
	return mock, client
}

func TestOnlySuccessOfEveryRequiredCheckPasses(t *testing.T) {
	for _, c := range []struct{ name, conclusion, want string }{
		{"c", "success", ""},
		{"c", "", "the required check c is missing after"},
		{"c", "pending", "the required check c is not finished after"},
		{"c", "skipped", "the required check c ended in skipped"},
		{"c", "neutral", "ended in neutral"},
		{"c", "cancelled", "ended in cancelled"},
		{"c", "timed_out", "ended in timed_out"},
		{"status/ruled", "error", "status/ruled ended in error"},
		{"listed", "failure", "listed ended in failure"},
		{"optional", "failure", ""},
	} {
		t.Run(c.name+" "+c.conclusion, func(t *testing.T) {
			remote, _ := traintest.NewRemote(t, "")
			mock, client := connect(t, remote)
			mock.Required, mock.Ruleset = []string{"a", "b", "c"}, []string{"status/first", "status/other", "status/ruled"}
			mock.CI = func(string, int) map[string]string {
				all := map[string]string{}
				for _, name := range strings.Fields("a b c listed status/first status/other status/ruled") {
					all[name] = "success"
				}
				if all[c.name] = c.conclusion; c.conclusion == "" {
					delete(all, c.name)
				}
				return all
			}
			rules := settings.Settings{CheckTimeout: time.Minute, GitHub: &settings.GitHub{Checks: []string{"listed"}}}
			if strings.HasSuffix(c.want, "after") {
				rules.CheckTimeout = 0
				_, _ = client.checksOf(t.Context(), remote.Git("rev-parse", "main")) // the others end
			}
			result := client.Await(t.Context(), train.Trial{Commit: remote.Git("rev-parse", "main"), Settings: rules}, func(train.Result) {})
			if (result.Outcome == plan.Green) != (c.want == "") || result.Err != nil || !strings.Contains(result.Summary, c.want) {
				t.Errorf("got %+v, want %q", result, c.want)
			}
		})
	}
}

func TestARerunWaitsForTheNewAttempt(t *testing.T) {
	remote, _ := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	mock.Required = []string{"test"}
	mock.CI = func(_ string, attempt int) map[string]string {
		return map[string]string{"test": []string{"", "failure", "success"}[attempt]}
	}
	trial := train.Trial{Commit: remote.Git("rev-parse", "main"), Settings: settings.Settings{CheckTimeout: time.Minute, GitHub: &settings.GitHub{}}}
	if first := client.Await(t.Context(), trial, func(train.Result) {}); first.Outcome != plan.Red || !strings.Contains(first.Log, "the output of the job") {
		t.Fatalf("the first attempt: %+v", first)
	}
	trial.Again = true
	if second := client.Await(t.Context(), trial, func(train.Result) {}); second.Outcome != plan.Green {
		t.Fatalf("the rerun: %+v", second)
	}
}

func TestACheckOfAnotherAppDoesNotCount(t *testing.T) {
	s := sortChecks([]requirement{{"test", 1}}, []check{{name: "test", app: 2, suite: 1, conclusion: "success"}})
	if len(s.missing) != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestPullsArePagedAndPolledForFree(t *testing.T) {
	remote, _ := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	for i := range 5 {
		mock.Pulls = append(mock.Pulls, &traintest.Pull{Branch: fmt.Sprint("b", i)})
	}
	mock.Pulls[4].Labels = []string{"bug", "Hold"}
	mock.Pulls = append(mock.Pulls, &traintest.Pull{Branch: "b4", Fork: true})
	for range 2 {
		if open, err := client.Pulls(t.Context()); err != nil || len(open) != 5 || !open["b4"].Held || open["b3"].Held {
			t.Fatalf("got %+v, %v", open, err)
		}
	}
	mock.Do(func() {
		if mock.Requests != 6 || mock.Unchanged != 3 {
			t.Errorf("%d requests, %d unchanged", mock.Requests, mock.Unchanged)
		}
	})
}

func TestAPageThatFollowsAnUnchangedOneIsSeen(t *testing.T) {
	remote, _ := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	mock.PageSize = perPage
	for range perPage {
		mock.Pulls = append(mock.Pulls, &traintest.Pull{Branch: "theirs", Fork: true})
	}
	_, err := client.Pulls(t.Context())
	mock.Do(func() { mock.Pulls = append(mock.Pulls, &traintest.Pull{Branch: "ours", Labels: []string{"hold"}}) })
	if open, again := client.Pulls(t.Context()); err != nil || !open["ours"].Held {
		t.Errorf("got %+v, %v, %v", open, err, again)
	}
}

func TestARevokedTokenIsNamedAndReplaced(t *testing.T) {
	remote, _ := traintest.NewRemote(t, "")
	_, client := connect(t, remote)
	client.transport.token = "revoked"
	if _, err := client.Pulls(t.Context()); err == nil || !strings.Contains(err.Error(), "gh auth login") {
		t.Errorf("got %v", err)
	}
	if _, err := client.Pulls(t.Context()); err != nil {
		t.Errorf("after a new login: %v", err)
	}
}

func TestARulesetMayForbidASquash(t *testing.T) {
	remote, clone := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	mock.NoSquashRule, mock.Pulls = true, []*traintest.Pull{{Branch: "a"}}
	head := clone.Branch("a", "a", "1")
	clone.Git("push", "origin", "a")
	if _, err := client.Merge(t.Context(), train.Pull{Number: 1}, head, "Add a", ""); err != nil || remote.Git("rev-parse", "main^2") != head {
		t.Errorf("got %v", err)
	}
}

// The mock fails the test on any request that comes during a limit.
func TestRateLimitsAreWaitedOut(t *testing.T) {
	remote, _ := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	for _, limit := range []func(){func() { mock.Remaining = 0 }, func() { mock.Throttle = 1 }} {
		mock.Do(limit)
		delays := 0
		for _, err := client.Pulls(t.Context()); err != nil; _, err = client.Pulls(t.Context()) {
			delay, ok := errors.AsType[*train.Delay](err)
			if delays++; !ok {
				t.Fatal(err)
			} else if delays > 1 { // the first retry is too early on purpose
				time.Sleep(time.Until(delay.Until))
			}
		}
		if delays == 0 {
			t.Error("the limit was not met")
		}
	}
}

func TestALimitThatNamesNoTimeBacksOffFromAMinute(t *testing.T) {
	var tr transport
	for _, want := range []time.Duration{time.Minute, 2 * time.Minute} {
		if !tr.limited(&http.Response{StatusCode: http.StatusForbidden}, []byte("a secondary rate limit")) || tr.penalty != want {
			t.Errorf("waits %v, want %v", tr.penalty, want)
		}
	}
	if tr.limited(&http.Response{StatusCode: http.StatusForbidden}, []byte("Resource not accessible")) {
		t.Error("a plain refusal passed for a limit")
	}
}

func TestAMergeIsPinnedToItsHead(t *testing.T) {
	remote, clone := traintest.NewRemote(t, "")
	mock, client := connect(t, remote)
	mock.NoSquash = true
	head := clone.Branch("a", "a", "1")
	clone.Git("push", "origin", "a")
	began := time.Now()
	pull, err := client.Open(t.Context(), "a", "Add a", "")
	_, twice := client.Open(t.Context(), "a", "Add a", "")
	_, moved := client.Merge(t.Context(), pull, remote.Git("rev-parse", "main"), "Add a", "")
	for _, refused := range []error{twice, moved} {
		if _, ok := errors.AsType[*train.Refusal](refused); err != nil || !ok {
			t.Fatalf("got %v and %v, want a refusal", err, refused)
		}
	}
	if commit, err := client.Merge(t.Context(), pull, head, "Add a", "body"); err != nil || commit != remote.Git("rev-parse", "main") {
		t.Fatalf("got %s, %v", commit, err)
	}
	if time.Since(began) < 3*client.transport.pause {
		t.Error("writes were not spaced out")
	}
}

func TestAddressesAndLogins(t *testing.T) {
	ssh, bin := testbin.Need(t, "ssh"), t.TempDir()
	_ = os.WriteFile(filepath.Join(bin, "config"), []byte("Host github.com-work\nHostName github.com\n"), 0o600)
	_ = os.WriteFile(filepath.Join(bin, "ssh"), fmt.Appendf(nil, "#!/bin/sh\nexec %q -F %q/config \"$@\"\n", ssh, bin), 0o755)
	t.Setenv("PATH", bin)
	for remote, want := range map[string]string{
		"git@github.com-work:acme/shop.git":            "api.github.com",
		"https://user:secret@github.com/acme/shop.git": "api.github.com",
		"ssh://git@ssh.github.com:443/acme/shop":       "api.github.com",
		"git@git.example.com:acme/shop.git/":           "git.example.com",
	} {
		if c, err := New(remote, "", "main"); err != nil || c.transport.host != want || c.owner+"/"+c.repo != "acme/shop" {
			t.Errorf("%s gave %+v, %v", remote, c, err)
		}
	}
	if _, err := New("/srv/git/shop.git", "", "main"); err == nil {
		t.Error("a path passed for GitHub")
	}
	t.Setenv("GH_TOKEN", "public")
	t.Setenv("GH_ENTERPRISE_TOKEN", "")
	t.Setenv("GITHUB_ENTERPRISE_TOKEN", "")
	if got, err := token(t.Context(), "git.example.com"); err == nil {
		t.Errorf("the token of github.com, %s, went to another host", got)
	}
	_ = os.WriteFile(filepath.Join(bin, "gh"), []byte("#!/bin/sh\necho of-$4\n"), 0o755)
	for host, want := range map[string]string{"github.com": "public", "git.example.com": "of-git.example.com"} {
		if got, err := token(t.Context(), host); got != want {
			t.Errorf("%s: got %q, %v", host, got, err)
		}
	}
}
