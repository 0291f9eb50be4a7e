package yard

import (
	"testing"
	"time"

	"github.com/fleetfs/fleet/internal/testbin"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
)

func (r *rig) check(commit, command string, timeout time.Duration, want plan.Outcome) train.Result {
	r.t.Helper()
	trial := train.Trial{Commit: commit, Settings: settings.Settings{Check: command, Slots: 1, CheckTimeout: timeout}}
	result := r.Check(r.t.Context(), trial, nil, func(train.Result) {})
	if result.Outcome != want {
		r.t.Fatalf("%s: got %+v", command, result)
	}
	return result
}

func TestEachCheckGetsExactlyItsCommit(t *testing.T) {
	r := newRig(t)
	r.clone.Branch("a", "dir/a", "1", ".gitignore", "built")
	a := r.patch("a")
	commit := r.couple(a, a.Onto)
	r.check(commit, "echo x >README; rm -r dir .git; ln -s .. dir; mkdir .git built; touch built/x $TMPDIR/x; chmod 500 built; git init -q nested", time.Minute, plan.Green)
	const pristine = `test -z "$(git status --porcelain --ignored; ls $TMPDIR)"; git rev-parse HEAD; ls`
	testbin.Contains(r.t, r.check(commit, pristine, time.Minute, plan.Green).Log, commit, "\ndir")
	testbin.Contains(r.t, r.check(a.Onto, pristine, time.Minute, plan.Green).Log, a.Onto, "!\ndir")
}

func TestHowAChecksEndIsTold(t *testing.T) {
	r := newRig(t)
	view, err := r.Look(t.Context(), nil)
	r.must(err)
	testbin.Contains(r.t, r.check(view.Base, "exit 3\ntrue", time.Minute, plan.Red).Summary, "exit status 3")
	for _, red := range []string{"false\ntrue", "false && echo built\ntrue", "! true\ntrue"} {
		r.check(view.Base, red, time.Minute, plan.Red)
	}
	testbin.Contains(r.t, r.check(view.Base, "# note\n\nif true\nthen x='a\nb'\nfi\necho \"$x\" \\\n c |\n tr abc ABC\ntr d D <<END\nd\nd\nEND", time.Minute, plan.Green).Log, "A\nB C\nD\nD\n", "!fleet_status")
	testbin.Need(t, "bash")
	r.check(view.Base, "false | tee log", time.Minute, plan.Red)
	testbin.Contains(r.t, r.check(view.Base, "sleep 600", 100*time.Millisecond, plan.Red).Summary, "no end after 100ms")
	if log := r.check(view.Base, `seq 200000; printf '\377\0end'`, time.Minute, plan.Green).Log; len(log) > train.FullLog {
		t.Errorf("%d bytes of the log travel", len(log))
	} else {
		testbin.Contains(r.t, log, "200000\n?end")
	}
	r.repo.Setup = "touch prepared"
	r.check(view.Base, "test -f prepared", time.Minute, plan.Green)
}
