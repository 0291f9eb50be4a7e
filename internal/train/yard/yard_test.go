package yard

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/settings"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

func TestMain(m *testing.M) {
	settings, _ := filepath.Abs(filepath.Join("testdata", "gitconfig"))
	_ = os.Setenv("GIT_CONFIG_GLOBAL", settings)
	os.Exit(m.Run())
}

type rig struct {
	*Yard
	t             *testing.T
	origin, clone traintest.Repo
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t}
	r.origin, r.clone = traintest.NewRemote(t, "check: true")
	return r.open("origin")
}

func (r *rig) open(remote string) *rig {
	y, err := Open(r.t.Context(), r.t.TempDir(), repos.Repo{Path: r.clone.Dir, Remote: remote, Base: "main"})
	r.must(err)
	return &rig{y, r.t, r.origin, r.clone}
}

func (r *rig) must(err error) {
	if r.t.Helper(); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) patch(branch string) train.Patch {
	r.t.Helper()
	if r.repo.Remote != "" {
		r.clone.Git("push", "--force", "origin", branch)
	}
	view, err := r.Look(r.t.Context(), []string{branch})
	r.must(err)
	patch, err := r.Squash(r.t.Context(), view.Heads[branch], view.Base)
	r.must(err)
	return patch
}

func (r *rig) flaw(branch string, cause state.Cause, saying string) {
	r.t.Helper()
	if flaw := r.patch(branch).Flaw; flaw == nil || flaw.Cause != cause || !strings.Contains(flaw.Reason, saying) {
		r.t.Errorf("%s has the flaw %+v, want %s: %s", branch, flaw, cause, saying)
	}
}

func (r *rig) couple(patch train.Patch, parent string) string {
	r.t.Helper()
	commit, err := r.Couple(r.t.Context(), patch, parent, false)
	r.must(err)
	return commit
}

func (r *rig) land(branch string) error {
	patch := r.patch(branch)
	return r.Push(r.t.Context(), patch.Onto, r.couple(patch, patch.Onto))
}

func (r *rig) outside(files ...string) {
	r.clone.Git("checkout", "--quiet", "main")
	r.clone.Git("pull", "--quiet", "--ff-only", "origin", "main")
	r.clone.Commit("Outside", files...)
	r.clone.Git("push", "origin", "main")
}

func readme(replace ...string) string {
	return strings.NewReplacer(replace...).Replace("one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n")
}

func TestABranchLandsAsOneCommitAndOnlyOnce(t *testing.T) {
	r := newRig(t)
	other := r.clone.Branch("other", "other", "1")
	r.clone.Git("checkout", "--quiet", "-b", "a")
	r.clone.Commit("First\n\nWhy.\n\n"+train.Trailer+other, "README", readme("one", "ONE"))
	r.clone.Write("a", "1")
	r.clone.Git("add", "a")
	r.clone.Git("commit", "--message=Second", "--author=Other <other@example.com>")
	head := r.clone.Git("rev-parse", "a")
	r.must(r.land("a"))
	testbin.Contains(r.t, r.origin.Git("log", "-1", "--format=%an%n%B", "main"), "Author\nFirst\n\nWhy.", "* Second", "Co-authored-by: Other <other@example.com>", "\n\n"+train.Trailer+head)
	if landed := r.open("origin").patch("a").Landed; landed != r.origin.Git("rev-parse", "main") || r.origin.Titles() != "First" {
		t.Errorf("another train finds it landed as %q, in %s", landed, r.origin.Titles())
	}
	if r.patch("other").Commit == "" {
		t.Error("an author's line passed for a trailer")
	}
	// The branch goes on, over the very lines that landed.
	r.clone.Commit("Third", "README", readme("one", "Uno"))
	r.must(r.land("a"))
	testbin.Contains(r.t, r.origin.Titles()+r.origin.Git("show", "main:README"), "First, Third", "Uno")
}

func TestFlaws(t *testing.T) {
	r := newRig(t)
	r.clone.Branch("conflict", "README", readme("one", "mine"))
	r.clone.Branch("empty")
	r.clone.Branch("breaks", settings.Path, "check: true\nslot: 2")
	r.clone.Branch("edits", settings.Path, "check: false")
	r.clone.Git("checkout", "--quiet", "--orphan", "orphan")
	r.clone.Commit("Orphan", "orphan", "1")
	r.outside("README", readme("one", "theirs"))
	r.flaw("conflict", state.Conflict, "with main in README")
	r.flaw("empty", state.NothingToLand, "changes nothing")
	r.flaw("breaks", state.Unfit, "slots")
	r.flaw("orphan", state.Unfit, "no history")
	edits := r.patch("edits")
	absent, err := r.Squash(t.Context(), strings.Repeat("1", 40), edits.Onto)
	if view, _ := r.Look(t.Context(), []string{"edit"}); !edits.EditsSettings || err != nil || absent.Flaw == nil || view.Heads["edit"] != "" || string(view.Settings) != "check: true" {
		t.Errorf("got %+v, %+v, %v, %+v", edits, absent, err, view)
	}
}

func TestAPushNeverOverwritesOrUndoesARewind(t *testing.T) {
	r := newRig(t)
	r.clone.Branch("a", "a", "1")
	a := r.patch("a")
	r.outside("secret", "1")
	if err := r.Push(t.Context(), a.Onto, r.couple(a, a.Onto)); !errors.Is(err, train.ErrMoved) {
		t.Fatalf("a push over another commit: %v", err)
	}
	r.must(r.land("a"))
	r.clone.Branch("b", "b", "1")
	b := r.patch("b")
	tested := r.couple(b, b.Onto)
	r.origin.Git("update-ref", "refs/heads/main", a.Onto)
	if err := r.Push(t.Context(), b.Onto, tested); !errors.Is(err, train.ErrMoved) {
		t.Fatalf("a push after a rewind: %v", err)
	}
	if view, err := r.Look(t.Context(), nil); err != nil || view.Outside == nil || !view.Outside.Rewound {
		t.Fatalf("the rewind went unseen: %+v, %v", view, err)
	}
	r.flaw("a", state.Dropped, "removed from main")
	r.flaw("b", state.Unfit, "removed from main")
	r.open("origin").flaw("b", state.Unfit, "removed from main") // by the checkout's reflog
	r.must(r.Push(t.Context(), a.Onto, r.couple(b, a.Onto)))
	testbin.Contains(r.t, r.origin.Git("ls-tree", "--name-only", "main"), "\nb", "!\na", "!secret")
	if r.Push(t.Context(), r.origin.Git("rev-parse", "main"), tested) == nil {
		t.Error("a push that is no fast-forward went through")
	}
}

func TestTheRemotesRefusalIsQuoted(t *testing.T) {
	r := newRig(t)
	r.clone.Branch("a", "a", "1")
	traintest.NewGitHub(r.origin).Protect()
	refusal, ok := errors.AsType[*train.Refusal](r.land("a"))
	if !ok || !refusal.Protected || !strings.Contains(refusal.Reason, "through a pull request") {
		t.Errorf("got %+v", refusal)
	}
}

func TestTheCheckoutsOwnWayToTheRemoteIsUsed(t *testing.T) {
	r := newRig(t)
	r.clone.Git("remote", "set-url", "origin", "alias:shop")
	r.clone.Git("config", "url."+r.origin.Dir+".insteadOf", "alias:shop")
	r.clone.Branch("a", "a", "1")
	r.must(r.land("a"))
	r.clone.Git("remote", "set-url", "origin", "unknown://user:secret@127.0.0.1/shop")
	_, err := r.Look(t.Context(), nil)
	testbin.Contains(r.t, err.Error(), "cannot fetch main", "!secret")
}

func TestAReviewCoversOnlyWhatIsNew(t *testing.T) {
	r := newRig(t)
	r.clone.Branch("a", "README", readme("two", "TWO"), "a", "reviewed\n")
	first := r.patch("a")
	inspection := &state.Inspection{Head: first.Head, Onto: first.Onto, Patch: first.Commit}
	difference := func(r *rig, earlier *state.Inspection) train.Difference {
		d, err := r.Difference(t.Context(), earlier, r.patch("a"))
		r.must(err)
		return d
	}
	whole := difference(r, nil)
	history, _ := r.git(t.Context(), "log", whole.Commit)
	testbin.Contains(r.t, whole.Text+history, "+reviewed", "+TWO", "!Add a")

	r.outside("README", readme("four", "FOUR"))
	if !difference(r.open("origin"), inspection).Same {
		t.Error("a verdict did not survive a move of the base and of the train")
	}
	r.clone.Git("rebase", "main", "a")
	if !difference(r, inspection).Same {
		t.Error("a verdict did not survive a clean rebase")
	}
	r.clone.Commit("More", "b", "new\n")
	testbin.Contains(r.t, difference(r, inspection).Text, "+new", "!reviewed", "!TWO", "!FOUR")

	r.outside("README", readme("two", "Two", "four", "FOUR"))
	r.clone.Branch("a", "README", readme("two", "Two and TWO", "four", "FOUR"), "a", "reviewed\n")
	resolved := difference(r, inspection)
	testbin.Contains(r.t, resolved.Text+strings.Join(resolved.Conflicts, ""), "-<<<<<<<", "+Two and TWO", "README", "!reviewed")
}

func TestWithNoRemoteTheUsersWorkIsLeftAlone(t *testing.T) {
	t.Parallel()
	user := traintest.NewLocal(t, "check: true")
	r := (&rig{t: t, clone: user}).open("")
	user.Branch("a", "a", "1")
	user.Branch("b", "b", "1")
	user.Branch("edited", "README", "theirs")
	user.Branch("ignored", "local/env", "theirs")
	user.Git("config", "receive.denyCurrentBranch", "ignore")
	user.Git("checkout", "--quiet", "-b", "mine")
	r.must(r.land("a"))
	testbin.Contains(r.t, user.Git("status", "--short", "--branch")+user.Git("ls-files"), "## mine", "!\na")

	user.Git("checkout", "--quiet", "main")
	user.Write(".git/info/exclude", "local")
	user.Write("local/env", "mine")
	user.Write("staged", "mine")
	user.Git("add", "staged")
	user.Write("README", "mine")
	before := user.Git("status", "--short") + user.Git("diff", "HEAD")
	r.must(r.land("b"))
	testbin.Contains(r.t, r.land("edited").Error(), "uncommitted work")
	testbin.Contains(r.t, r.land("ignored").Error(), "overwrite your local/env")
	if after := user.Git("status", "--short") + user.Git("diff", "HEAD"); after != before || user.Titles() != "Add a, Add b" {
		t.Errorf("%s landed, and the user's work went from\n%s\nto\n%s", user.Titles(), before, after)
	}
}

func TestABranchLandsFromAnyKindOfClone(t *testing.T) {
	for _, c := range []struct{ format, flag string }{{"sha256", "--quiet"}, {"sha1", "--depth=1"}, {"sha1", "--filter=blob:none"}} {
		t.Run(c.format+c.flag, func(t *testing.T) {
			t.Parallel()
			r := &rig{t: t, origin: traintest.NewLocal(t, "")}
			r.must(os.RemoveAll(filepath.Join(r.origin.Dir, ".git")))
			r.origin.Git("init", "--initial-branch=main", "--object-format="+c.format)
			r.origin.Commit("Start")
			r.origin.Commit("Second", "README", "new")
			r.origin.Git("checkout", "--detach")
			r.origin.Git("config", "uploadpack.allowFilter", "true")
			r.clone = r.origin.Clone(c.flag, "--no-local", "--branch=main")
			r.clone.Branch("a", "naïve \"name\"", "1")
			r = r.open("origin")
			r.must(r.land("a"))
			testbin.Contains(r.t, r.origin.Titles(), "Second, Add a")
			r.must(r.Lend(t.Context(), "a", r.origin.Git("rev-parse", "main")))
		})
	}
}

func TestAConflictMayBeInNoFile(t *testing.T) {
	r := newRig(t)
	r.outside("old/a", "first", "old/b", "second")
	r.clone.Branch("adds", "old/c", "third")
	r.must(os.RemoveAll(filepath.Join(r.clone.Dir, "old")))
	r.outside("left/a", "first", "right/b", "second")
	r.flaw("adds", state.Conflict, "with main in a renamed directory")
}

func TestWithNoRemoteTheRulesForRemotesDoNotApply(t *testing.T) {
	for _, variable := range git.Configure("push.gpgSign", "true", "push.pushOption", "ci.skip") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	t.Setenv("GIT_ALLOW_PROTOCOL", "https:ssh")
	r := &rig{t: t, clone: traintest.NewLocal(t, "check: true")}
	r.clone.Git("config", "protocol.file.allow", "never")
	r.clone.Branch("a", "a", "1")
	r.must(r.open("").land("a"))
}
