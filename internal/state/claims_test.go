package state_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func claimAt(id, holder, target string, start time.Time, length time.Duration) state.Claim {
	return state.Claim{ID: id, Holder: holder, Target: target, Since: protocol.At(start), Until: protocol.At(start.Add(length))}
}

func TestClaimsFoldAlikeInAnyOrderAndNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var records []protocol.Record
		for i := range rapid.IntRange(1, 8).Draw(t, "claims") {
			start := noon.Add(-time.Duration(rapid.IntRange(0, 3).Draw(t, "age")) * 25 * time.Minute)
			claim := claimAt(fmt.Sprint(i/2), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "holder"),
				rapid.SampledFrom([]string{"src/**", "src/a.go", "**/*.go", "docs", "issue:1"}).Draw(t, "target"), start, time.Hour)
			if records = append(records, claim.Record(start, nil)); rapid.IntRange(0, 5).Draw(t, "released") == 0 {
				records = append(records, claim.Release(start))
			}
		}
		here := state.Claims(records, noon)
		repeats := rapid.SliceOf(rapid.SampledFrom(records)).Draw(t, "repeats")
		if there := state.Claims(rapid.Permutation(append(repeats, records...)).Draw(t, "order"), noon); !reflect.DeepEqual(here, there) {
			t.Fatalf("here %+v\nthere %+v", here, there)
		}
		for _, a := range here {
			for _, b := range here {
				if a.State == state.ClaimHeld && b.State == state.ClaimHeld && a.Holder != b.Holder && a.Overlaps(b) {
					t.Fatalf("both are held: %+v and %+v", a, b)
				}
			}
		}
	})
}

func TestAClaimDoesNotLoseToOneThatItsWriterSawEnd(t *testing.T) {
	old, next := claimAt("1", "a", "src/**", noon, time.Hour), claimAt("2", "b", "src/x", noon.Add(time.Minute), time.Hour)
	claims := state.Claims([]protocol.Record{old.Record(noon, nil), next.Record(noon, []string{old.ID})}, noon) // the release has not arrived
	if claims[0].State != state.ClaimEnded || claims[1].State != state.ClaimHeld {
		t.Errorf("%+v", claims)
	}
}

func TestExpiryAllowsForSkew(t *testing.T) {
	for _, c := range []struct {
		length, after time.Duration
		want          state.ClaimState
	}{
		{10 * time.Second, 11 * time.Second, state.ClaimHeld},
		{10 * time.Second, 12 * time.Second, state.ClaimEnded},
		{time.Hour, 62 * time.Minute, state.ClaimHeld},
		{time.Hour, 63 * time.Minute, state.ClaimEnded},
	} {
		if got := state.Claims([]protocol.Record{claimAt("1", "a", "x", noon, c.length).Record(noon, nil)}, noon.Add(c.after))[0].State; got != c.want {
			t.Errorf("a claim for %v is %s after %v", c.length, got, c.after)
		}
	}
}
