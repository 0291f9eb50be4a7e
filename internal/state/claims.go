package state

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// The kinds of record that claims are folded from.
const (
	KindClaim   = "claim"
	KindRelease = "release"
)

// MaxTarget bounds a claim's glob, and so the cost of comparing two.
const MaxTarget = 512

// A Claim is an advisory, expiring hold on some paths or a named piece of work.
type Claim struct {
	ID     string `json:"id"`
	Holder string `json:"holder"`
	Target string `json:"target"`
	// Repo is the name of the repository that the paths are in, if it is known.
	Repo  string             `json:"repo"`
	Why   string             `json:"why"`
	Since protocol.Timestamp `json:"since"`
	Until protocol.Timestamp `json:"until"`
	State ClaimState         `json:"state"`
	// LostTo is the claim that won, for one made while machines were apart.
	LostTo *Claim `json:"lost_to,omitempty"`

	created protocol.Timestamp
}

// ClaimState says whether a claim stands.
type ClaimState string

// The states of a claim.
const (
	ClaimHeld  ClaimState = "held"
	ClaimLost  ClaimState = "lost"
	ClaimEnded ClaimState = "ended" // released, renewed or expired
)

// Overlaps reports whether two claims cover something in common.
func (c Claim) Overlaps(other Claim) bool {
	if isWork := strings.Contains(c.Target, ":"); isWork || strings.Contains(other.Target, ":") {
		return isWork == strings.Contains(other.Target, ":") && protocol.GlobsOverlap(strings.ToLower(c.Target), strings.ToLower(other.Target))
	}
	sameRepo := c.Repo == "" || other.Repo == "" || c.Repo == other.Repo
	return sameRepo && protocol.GlobsOverlap(c.Target, other.Target)
}

// expired allows for skew a tenth of the claim's length, up to two minutes.
func (c Claim) expired(now time.Time) bool {
	until := c.Until.Time()
	return now.After(until.Add(max(0, min(until.Sub(c.created.Time())/10, 2*time.Minute))))
}

// Record returns the record that makes the claim. ends lists the overlapping
// claims that its writer knew to be over, so that a machine which has yet to
// learn that does not take the two for rivals.
func (c Claim) Record(now time.Time, ends []string) protocol.Record {
	return protocol.Record{Kind: KindClaim, ID: c.ID, By: c.Holder, Created: protocol.At(now), Fields: protocol.Fields{
		{Key: "target", Value: c.Target}, {Key: "repo", Value: c.Repo}, {Key: "why", Value: c.Why},
		{Key: "since", Value: string(c.Since)}, {Key: "until", Value: string(c.Until)}, {Key: "ends", Value: strings.Join(ends, " ")},
	}}
}

// Release returns the record that ends the claim.
func (c Claim) Release(now time.Time) protocol.Record {
	return protocol.Record{Kind: KindRelease, ID: protocol.NewID(), By: c.Holder, Created: protocol.At(now), Fields: protocol.Fields{
		{Key: "until", Value: string(c.Until)}, {Key: "ends", Value: c.ID},
	}}
}

// ClaimOf reads a claim from its record. It returns false for any other record.
func ClaimOf(r protocol.Record) (Claim, bool) {
	const defaultLength = time.Hour // for a claim written by hand
	c := Claim{
		ID: r.ID, Holder: r.By, Target: r.Fields.Get("target"), Repo: r.Fields.Get("repo"), Why: r.Fields.Get("why"), created: r.Created,
		Since: cmp.Or(protocol.Timestamp(r.Fields.Get("since")), r.Created),
		Until: cmp.Or(protocol.Timestamp(r.Fields.Get("until")), protocol.At(r.Created.Time().Add(defaultLength))),
	}
	ok := r.Kind == KindClaim && c.Target != "" && len(c.Target) <= MaxTarget && !c.Until.Time().IsZero()
	c.Target = protocol.CleanGlob(c.Target)
	return c, ok
}

// EndedBy returns the ids of the claims that a record ends.
func EndedBy(r protocol.Record) []string { return strings.Fields(r.Fields.Get("ends")) }

// Claims folds records, in any order and with any repeats, into claims.
//
// A writer refuses an overlap that it can see, so two that overlap were made
// apart, and neither is really first. The earlier `since`, then the lower id,
// is only a rule on which every machine agrees.
func Claims(records []protocol.Record, now time.Time) []Claim {
	var claims []Claim
	ended := map[string]bool{}
	for _, record := range records {
		if claim, ok := ClaimOf(record); ok {
			claims = append(claims, claim)
		}
		for _, id := range EndedBy(record) {
			ended[id] = true
		}
	}
	slices.SortFunc(claims, compareClaims)
	claims = slices.Compact(claims)

	var held []Claim
	for i := range claims {
		claim := &claims[i]
		contests := func(other Claim) bool { return other.Holder != claim.Holder && other.Overlaps(*claim) }
		if ended[claim.ID] || claim.expired(now) {
			claim.State = ClaimEnded
		} else if rival := slices.IndexFunc(held, contests); rival >= 0 {
			claim.State, claim.LostTo = ClaimLost, &held[rival]
		} else {
			claim.State = ClaimHeld
			held = append(held, *claim)
		}
	}
	return claims
}

// compareClaims orders even two hand-written claims that share an id.
func compareClaims(a, b Claim) int {
	return cmp.Or(
		a.Since.Time().Compare(b.Since.Time()), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Holder, b.Holder),
		cmp.Compare(a.Target, b.Target), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Until, b.Until),
		cmp.Compare(a.Why, b.Why), cmp.Compare(a.Since, b.Since), cmp.Compare(a.created, b.created),
	)
}
