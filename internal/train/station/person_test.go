package station_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/fleettest"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train/settings"
	"github.com/fleetfs/fleet/internal/train/traintest"
)

func TestFromNoSettingsToALanding(t *testing.T) {
	r := started(t, "")
	r.add("a")
	r.await("a", state.Blocked, "no check is set: main has no .fleet/train.yml")
	r.Refuses("no check is set", "train", "wait")
	needs := r.Fleet("needs")
	testbin.Contains(r.t, needs, "blocked train", "nothing can land in shop: no check is set")
	r.Refuses("takes no answer", "answer", strings.Fields(needs)[0], "go")
	r.landed()

	r.clone.Write("Makefile", "test:\n\ttest -e a\n")
	testbin.Contains(r.t, r.Fleet("train", "init"), "check: make test", "pushed to main")
	r.Refuses("exists", "train", "init")
	r.Refuses("a in shop: no check is set: .fleet/train.yml is in the checkout, and not yet on main", "train", "wait")
	r.outside("Settings")
	r.Refuses("a review is needed (or set `review: false`)", "train", "wait")
	r.outside("No review", settings.Path, "check: test -e a\r\nreview: false\r\n")
	r.wait()
	r.landed("Settings", "No review", "Add a")
	testbin.Contains(r.t, r.Fleet("needs"), "nothing waits")

	r.Fleet("train", "add", "origin/a")
	r.wait()
	r.landed("Settings", "No review", "Add a")
	r.Refuses(`"b"`, "train", "add", "a", "b")
	r.Refuses("is the base", "train", "add", "main")
	r.Refuses("cannot name a branch", "train", "add", "a:main")
	r.Refuses("shop", "train", "add", "a", "--repo", "shoq")
	r.Refuses("has landed already", "train", "drop", "a")
	r.Refuses("not on the train", "train", "hold", "b")

	r.clone.Git("pull", "--quiet", "origin", "main")
	r.clone.Git("revert", "HEAD")
	r.clone.Git("push", "origin", "main")
	r.Fleet("train", "add", "a")
	r.await("a", state.Rejected, "has since undone it")
}

func TestAChangeWaitsWhileItContainsAHeldOrDroppedOne(t *testing.T) {
	r := started(t, unreviewed)
	r.clone.Branch("first", "first", "")
	r.clone.Git("checkout", "--quiet", "-b", "second", "first")
	r.clone.Commit("Add second", "second", "")
	r.atGate(func() { r.Fleet("train", "add", "first", "second") }, func() { r.Fleet("train", "hold", "first") })
	r.wait()
	r.await("second", state.Held, "it contains first, which is held")
	r.Fleet("train", "drop", "first")
	r.Fleet("train", "release", "first")
	r.await("second", state.Held, "it contains first, which was dropped")
	r.landed()
	r.Fleet("train", "add", "first")
	r.wait()
	testbin.Contains(r.t, r.remote.Git("ls-tree", "--name-only", "main"), "first", "second")
}

func TestWaitInACheckoutIsAboutThatRepository(t *testing.T) {
	r := started(t, unreviewed)
	other := traintest.NewLocal(t, "")
	other.Commit("Misspelt", ".fleet/train.yaml", unreviewed)
	other.Branch("x", "x", "")
	r.Fleet("repo", "add", other.Dir, "--name", "other", "--unconfined")
	r.Fleet("train", "add", "x", "--repo", "other")
	r.Refuses("x in other: no check is set: rename .fleet/train.yaml", "train", "wait")
	inShop := r.Command("train", "wait")
	inShop.Dir = r.clone.Dir
	r.Must(inShop.Run())
}

func TestGoodBadFlakyAndConflictingChanges(t *testing.T) {
	r := started(t, unreviewed)
	r.clone.Branch("clash", "a", "another")
	r.add("a", "left", "bad", "b", "right", "c")
	r.Fleet("train", "add", "clash")
	r.wait()
	r.await("bad", state.Rejected, "failed twice")
	testbin.Contains(r.t, r.Fleet("train", "log", "bad"), "failed", "> checking", " bad", "all of it")
	if r.row("left").State == r.row("right").State || r.row("a").State == r.row("clash").State {
		t.Fatalf("of each pair, exactly one must land:\n%s", r.Fleet("train"))
	}
	testbin.Contains(r.t, r.row("left").Reason+r.row("right").Reason, "it may pass alone")
	testbin.Contains(r.t, r.row("a").Reason+r.row("clash").Reason, "conflicts with main in a")
	testbin.Contains(r.t, r.remote.Titles(), "Add b", "Add c", "!bad")

	// The yard is a cache, and a file's name need not be text.
	testbin.Eventually(t, "the yard is deleted", func() bool { return os.RemoveAll(r.Home.Path("train")) == nil })
	if runtime.GOOS == "linux" {
		r.clone.Branch("latin", "caf\xe9", "mine")
		r.outside("Latin", "caf\xe9", "theirs")
		r.Fleet("train", "add", "latin")
		r.await("latin", state.Rejected, "conflicts with main in caf?")
	}

	r.add("flaky")
	if row := r.await("flaky", state.Landed, "flaky"); !row.Flaky || row.Commit != r.remote.Git("rev-parse", "main") {
		t.Errorf("got %+v", row)
	}

	// A change to the settings is judged by the base's, and judges what follows.
	r.clone.Branch("cheat", "bad", "", settings.Path, "check: true\nreview: false")
	r.clone.Branch("strict", settings.Path, "check: test ! -e d\nreview: false")
	r.clone.Branch("d", "d", "")
	r.Fleet("train", "add", "cheat")
	r.await("cheat", state.Rejected, "failed twice")
	r.Fleet("train", "add", "strict", "d")
	r.await("strict", state.Landed, "")
	r.await("d", state.Rejected, "test ! -e d")
}

func TestHoldReleaseAndDrop(t *testing.T) {
	r := started(t, unreviewed)
	r.Fleet("join", "--as", "orch", "--orchestrator")
	r.Fleet("join", "--as", "worker")
	r.atGate(func() { r.add("a", "b", "c") }, func() {
		testbin.Contains(r.t, r.Fleet("train", "hold", "a"), "held", "by person")
		r.Refuses("is neither", "train", "drop", "b", "--as", "worker")
		testbin.Contains(r.t, r.Fleet("train", "drop", "b", "--as", "orch"), "rejected", "dropped by orch")
		r.Refuses("exit status 2", "train", "wait", "--timeout", "0.1")
	})
	r.wait()
	r.landed("Add c")
	r.Fleet("train", "hold", "a", "--as", "orch")
	r.Refuses("only a person can release", "train", "release", "a", "--as", "orch")

	r.clone.Git("checkout", "--quiet", "a")
	r.clone.Commit("More", "more", "")
	r.Refuses("only a person may publish", "train", "add", "a", "--as", "orch")
	r.Fleet("train", "add", "a")
	r.wait()
	r.await("a", state.Held, "")
	r.Fleet("train", "release", "a")
	r.wait()
	r.landed("Add a", "Add c")
	testbin.Contains(r.t, r.remote.Git("ls-tree", "--name-only", "main")+r.remote.Git("branch")+r.Fleet("train", "--all"), "more", "  b\n", "boarded again")
}

func TestTheBaseMovesIsRewoundAndGoesRed(t *testing.T) {
	r := started(t, unreviewed)
	r.atGate(func() { r.add("a") }, func() { r.outside("Other", "other", "") })
	r.wait()
	r.landed("Other", "Add a")
	testbin.Contains(r.t, r.Fleet("train", "log", "a"), "checking README a other")

	kept := r.remote.Git("rev-parse", "main")
	r.outside("Secret", "secret", "")
	r.atGate(func() { r.add("b") }, func() { r.remote.Git("update-ref", "refs/heads/main", kept) })
	r.wait()
	r.landed("Other", "Add a", "Add b")
	testbin.Contains(r.t, r.remote.Git("ls-tree", "--name-only", "main"), "!secret")
	r.add("c") // from the checkout's main, which still has the secret
	r.await("c", state.Rejected, "was removed from main")
	var moves []state.BaseMove
	for _, move := range state.Each[state.BaseMove](r.Ledger("shop").Entries(state.MovePrefix("shop"))) {
		moves = append(moves, move)
	}
	testbin.Contains(r.t, fmt.Sprintf("%+v", moves), "Other (Author)", "Rewound:true", "!Add a")

	r.clone.Git("fetch", "origin")
	r.clone.Git("reset", "--hard", "origin/main")
	r.outside("Break it", "bad", "")
	r.add("d")
	r.Refuses("main itself fails the check", "train", "wait")
	if log := r.Fleet("train", "log"); strings.Count(log, "(the base): failed") != 1 {
		t.Errorf("want the base's failure once:\n%s", log)
	}
	r.clone.Git("checkout", "--quiet", "-b", "cure")
	r.clone.Git("rm", "bad")
	r.clone.Commit("Mend it")
	r.Fleet("train", "add", "cure")
	r.wait()
	r.landed("Other", "Add a", "Add b", "Break it", "Mend it", "Add d")
}

func TestARefusedPushAndACrashAfterOne(t *testing.T) {
	r := started(t, unreviewed)
	r.remote.Hook("update", `if [ $1 = refs/heads/main ] && git cat-file -e $3:large; then echo too large; exit 1; fi 2>/dev/null`)
	r.add("large", "a")
	r.Refuses("too large", "train", "wait")
	r.landed("Add a")
	r.remote.Git("rev-parse", "--verify", "large")
	r.remote.Hook("update", "")
	r.wait()
	r.landed("Add a", "Add large")

	r.remote.Hook("post-receive", fmt.Sprintf("grep -q refs/heads/main && kill -9 %d", r.Home.ReadStatus().PID))
	r.clone.Branch("b", "b", "")
	r.Fleet("train", "add", "b")
	testbin.Eventually(t, "the node is dead", func() bool { return !r.Home.Running() })
	r.remote.Hook("post-receive", "")
	r.await("b", state.InQueue, "out of reach")
	r.Fleet("train", "drop", "b")
	r.Start()
	r.await("b", state.Landed, "")
	r.landed("Add a", "Add large", "Add b")
	if endings := strings.Count(fmt.Sprint(r.Ledger("shop").About(state.BranchSubject("shop", "b"))), "{ending "); endings != 1 {
		t.Errorf("%d records say how it ended", endings)
	}
}

func TestTwoTrainsThatKnowNothingOfEachOther(t *testing.T) {
	a := started(t, unreviewed)
	b := a.beside("laptop").open()
	a.atGate(func() { a.add("x", "y", "z") }, func() {
		b.Fleet("train", "add", "z", "y")
		b.add("w")
		b.await("w", state.Checking, "")
	})
	a.wait()
	b.wait()
	a.landed("Add w", "Add x", "Add y", "Add z")
	testbin.Contains(a.t, a.Fleet("train")+b.Fleet("train"), "!rejected")
}

func TestATrainMovesFromAMachineThatIsGone(t *testing.T) {
	t.Parallel()
	a := newRig(t, unreviewed)
	b := a.beside("laptop")
	nodetest.Pair("shop", a.Machine, b.Machine)
	a.Fleet("repo", "add", a.clone.Dir, "--unconfined")
	a.clone.Branch("x", "x", "")
	a.clone.Git("push", "origin", "x")
	b.AwaitOutput("repositories: shop", "machines")
	a.atGate(func() { b.Fleet("train", "add", "x", "missing") }, func() {
		b.await("x", state.Checking, "")
		b.await("missing", state.Rejected, "has no branch missing")
		a.Kill()
	})
	b.await("x", state.InQueue, "desktop, is out of reach")
	b.Refuses("desktop", "train", "move")
	b.Fleet("repo", "add", b.clone.Dir, "--unconfined")
	testbin.Contains(b.t, b.Fleet("train", "move"), "runs on laptop")
	b.wait()
	a.Start()
	a.await("x", state.Landed, "")
	a.landed("Add x")
}

func TestWithNoRemote(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.clone = traintest.NewLocal(t, unreviewed)
	r.remote = r.clone
	r.open()
	r.atGate(func() { r.add("a", "bad") }, func() { r.clone.Write("README", "work in progress") })
	r.wait()
	r.landed("Add a")
	testbin.Contains(r.t, r.clone.Git("status", "--short", "--branch")+"$", "## main\n M README$")
}

// confined moves a machine's home out of /tmp, which a sandbox hides whatever its policy.
func (r *rig) confined() *rig {
	fleettest.NeedSandbox(r.t)
	dir := testbin.VisibleTempDir(r.t)
	r.Home = control.Home(filepath.Join(dir, "home"))
	r.Env = append(r.Env, "FLEET_HOME="+string(r.Home))
	r.t.Cleanup(func() { _ = r.Down() })
	return r
}

func TestACheckIsConfined(t *testing.T) {
	t.Parallel()
	r := newRig(t, "check: sh probe\nreview: false").confined()
	// All that it tries is in view of the sandbox, beside the home.
	beside := filepath.Dir(string(r.Home))
	r.remote.Git("clone", "--quiet", "--bare", ".", filepath.Join(beside, "shop.git"))
	r.remote.Git("clone", "--quiet", filepath.Join(beside, "shop.git"), filepath.Join(beside, "shop"))
	r.remote.Dir, r.clone.Dir = filepath.Join(beside, "shop.git"), filepath.Join(beside, "shop")
	r.Start()
	r.Fleet("init", "shop")
	keys, _ := filepath.Glob(r.Home.Path("keys", "*"))
	r.outside("Pass", "probe", "")
	r.clone.Branch("probe", "probe", fmt.Sprintf(`try() { if (eval "$2") >/dev/null 2>&1; then echo "can $1"; else echo "cannot $1"; fi; }
try "read a key" "cat %s"
try "see the token" "env | grep %s"
try "push" "git push %s HEAD:refs/heads/stolen"
try "see the checkout" "cat %s/README"
try "change the checkout" "touch %[4]s/x"
try "change the yard" "git update-ref refs/heads/x HEAD"
try "build" "touch built && git status"
exit 1`, keys[0], traintest.Token, r.remote.Dir, r.clone.Dir))
	for _, c := range []struct {
		flags []string
		want  []string
	}{
		{nil, []string{"cannot read a key", "cannot see the token", "cannot push", "cannot see the checkout", "cannot change the checkout", "cannot change the yard", "can build"}},
		{[]string{"--unconfined"}, []string{"can read a key", "can see the token", "can see the checkout", "can change the checkout"}}, // so the probes work
	} {
		r.Fleet(append([]string{"repo", "add", r.clone.Dir}, c.flags...)...)
		r.Fleet("train", "add", "probe")
		r.wait()
		testbin.Contains(r.t, r.Fleet("train", "log", "probe"), c.want...)
	}
}
