package main

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/scratch"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/stocksync"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestMain(m *testing.M) {
	standin.MainWith(play)
	m.Run()
}

func checkTranscript(t *testing.T, transcript string, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v\n%s", err, transcript)
	}
	for _, want := range []string{
		"(task) from orch: Add partial refunds", "(reply) from api: Re: Add partial refunds", "> Done, in 9c1e2ab.",
		"Next: Fill in the examples", "to api (answered): Add partial refunds", "to api (answered), orch (sent): Document refunds",
	} {
		if !strings.Contains(transcript, want) {
			t.Errorf("the transcript lacks %q:\n%s", want, transcript)
		}
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	var transcript strings.Builder
	err := run(&transcript, testbin.Dir(t))
	checkTranscript(t, transcript.String(), err)
	for _, want := range []string{"STAND-IN", "1. Commas or semicolons?", "(stand-in) CSV export is merged", "csv  closed", "Add the export route", "Add the export page"} {
		if !strings.Contains(transcript.String(), want) {
			t.Errorf("the transcript lacks %q:\n%s", want, &transcript)
		}
	}
}

func TestStoryThroughStockSyncthing(t *testing.T) {
	t.Parallel()
	binary := testbin.Need(t, "$FLEET_TEST_SYNCTHING2")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := func(name string) (*scratch.Machine, *stocksync.Syncthing) {
		machine, err := scratch.New(testbin.Dir(t), t.TempDir(), name)
		must(err)
		syncthing, err := stocksync.Start(t.Context(), binary, t.TempDir())
		must(err)
		t.Cleanup(syncthing.Stop)
		return machine, syncthing
	}
	laptop, laptopSync := start("laptop")
	devbox, devboxSync := start("devbox")
	must(stocksync.Join(t.Context(), laptopSync, laptop.Root, devboxSync, devbox.Root, true))
	for _, machine := range []*scratch.Machine{laptop, devbox} {
		testbin.Eventually(t, "Syncthing has marked the root", func() bool {
			marks, _ := filepath.Glob(machine.Path(".stfolder"))
			return len(marks) > 0
		})
	}

	var transcript strings.Builder
	s := &story{out: &transcript, laptop: laptop, devbox: devbox}
	s.run(laptop, "init", "shop")
	s.await(devbox, "shop", "fleets")
	s.converse()
	checkTranscript(t, transcript.String(), s.err)

	for _, machine := range []*scratch.Machine{laptop, devbox} {
		must(filepath.WalkDir(machine.Root, func(path string, _ fs.DirEntry, _ error) error {
			if strings.Contains(path, ".sync-conflict-") {
				t.Errorf("a conflict file: %s", path)
			}
			return nil
		}))
	}
	// Each machine's locks and journals stay on it.
	ofOrch, err1 := filepath.Glob(devbox.Path("shop/.fleet-local/agents/orch"))
	ofAPI, err2 := filepath.Glob(laptop.Path("shop/.fleet-local/agents/api"))
	if must(cmp.Or(err1, err2)); len(ofOrch)+len(ofAPI) > 0 {
		t.Errorf("local files were synced: %v %v", ofOrch, ofAPI)
	}
}
