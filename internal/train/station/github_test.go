package station_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

// onGitHub puts a mock before the remote. Its required check, test, fails on a
// file named bad, and is skipped on one named skip.
func (r *rig) onGitHub() *traintest.GitHub {
	mock := traintest.NewGitHub(r.remote)
	mock.Required, mock.PageSize = []string{"test"}, 2
	mock.CI = func(commit string, _ int) map[string]string {
		for file, conclusion := range map[string]string{"bad": "failure", "skip": "skipped"} {
			if _, err := r.remote.Try("cat-file", "-e", commit+":"+file); err == nil {
				return map[string]string{"test": conclusion}
			}
		}
		return map[string]string{"test": "success"}
	}
	r.useGitHub(mock)
	return mock
}

func (r *rig) useGitHub(mock *traintest.GitHub) {
	const address = "https://github.com/acme/shop.git"
	r.clone.Git("config", "url."+r.remote.Dir+".insteadOf", address)
	r.clone.Git("remote", "set-url", "origin", address)
	r.Fleet("config", "set", "github.api", mock.URL)
}

func (r *rig) awaitPull(mock *traintest.GitHub, branch, want string) {
	r.t.Helper()
	testbin.Eventually(r.t, "the request of "+branch+" has "+want, func() (found bool) {
		mock.Do(func() {
			found = slices.ContainsFunc(mock.Pulls, func(p *traintest.Pull) bool {
				return p.Branch == branch && strings.Contains(fmt.Sprintf("%+v", *p), want)
			})
		})
		return found
	})
}

func TestPullRequestsAreOpenedHeldLandedAndClosed(t *testing.T) {
	r := started(t, "github: true\nreview: false")
	mock := r.onGitHub()
	held, closed := &traintest.Pull{Branch: "held", Labels: []string{"hold"}}, &traintest.Pull{Branch: "closed", Labels: []string{"hold"}}
	mock.Do(func() { mock.Pulls, mock.Remaining = []*traintest.Pull{closed, held}, 12 })
	r.add("a", "skip", "held", "closed")
	r.wait()
	r.landed("Add a")
	r.await("skip", state.Rejected, "the required check test ended in skipped")
	testbin.Contains(r.t, r.await("held", state.Held, "hold label").Pull, "/pull/2")
	r.awaitPull(mock, "a", r.remote.Git("rev-parse", "main")+".] Fork:false Closed:true")

	mock.Do(func() { held.Labels, closed.Closed, mock.Throttle = nil, true, 1 })
	r.await("held", state.Landed, "")
	r.await("closed", state.Rejected, "its pull request was closed")
	testbin.Eventually(t, "the trial branches are deleted", func() bool { return !strings.Contains(r.remote.Git("branch"), "fleet-train") })
}

func TestAProtectedBaseIsMergedOneRequestAtATime(t *testing.T) {
	r := started(t, "github: true\nreview: false")
	mock := r.onGitHub()
	mock.Protect()
	r.add("a", "bad", "b")
	r.wait()
	r.landed("Add a", "Add b")
	testbin.Contains(r.t, r.Fleet("train", "log", "bad"), "the output of the job")
	r.awaitPull(mock, "b", "Merged:true")
	last := strings.TrimPrefix(r.remote.Git("log", "-1", "--format=%s", "main"), "Add ")
	if r.remote.Git("diff", "main", last) != "" || r.row(last).Reason != "" {
		t.Errorf("what landed is not what was tested: %+v", r.row(last))
	}

	// Without strict protection, a commit can slip in as GitHub merges.
	mock.Do(func() {
		mock.Lax, mock.BeforeMerge = true, func() { _, _ = r.remote.Try("update-ref", "refs/heads/main", "refs/heads/slip") }
	})
	r.clone.Git("pull", "--quiet", "origin", "main")
	r.clone.Branch("slip", "slip", "")
	r.clone.Git("push", "origin", "slip")
	r.add("c")
	r.await("c", state.Landed, "NOT the tree that was tested")
}

func TestGitHubWithNoRequiredCheckLandsNothing(t *testing.T) {
	r := started(t, "github: true\nreview: false")
	mock := r.onGitHub()
	mock.Do(func() { mock.Required = nil })
	r.add("a")
	r.Refuses("no check is set: GitHub requires none", "train", "wait")
	r.landed()
}
