package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Plan replaces an order's parts, and returns them in the order to start them in.
func Plan(l *ledger.Ledger, name string, parts []state.Part) (order *state.Order, err error) {
	if err := checkParts(parts); err != nil {
		return nil, err
	}
	largest := func(p state.Part) int { return strings.Index("lms", p.Size) }
	parts = slices.SortedStableFunc(slices.Values(parts), func(a, b state.Part) int {
		return cmp.Or(min(len(a.After), 1)-min(len(b.After), 1), largest(a)-largest(b))
	})
	err = l.Exclusively(func() error {
		if order, err = FindOpenOrder(l, name); err != nil {
			return err
		}
		order.Plan = state.Planning{Revision: order.Plan.Revision + 1, Parts: parts}
		_, err := l.Write(ledger.Draft{Subject: state.OrderPrefix + order.Name, By: state.Lead, Payload: order.Plan})
		return err
	})
	return order, err
}

func checkParts(parts []state.Part) error {
	if len(parts) == 0 || len(parts) > mostAgents {
		return fmt.Errorf("a plan has 1 to %d parts", mostAgents)
	}
	for i, part := range parts {
		if err := cmp.Or(protocol.CheckNewName(part.Name), required("what of "+part.Name, part.What)); err != nil {
			return err
		}
		switch {
		case !slices.Contains([]string{"s", "m", "l"}, part.Size):
			return fmt.Errorf("the size of %s must be s, m or l", part.Name)
		case slices.ContainsFunc(parts[:i], func(p state.Part) bool { return p.Name == part.Name }):
			return fmt.Errorf("two parts are named %s", part.Name)
		case slices.ContainsFunc(part.Paths, func(path string) bool { return len(path) > state.MaxTarget }):
			return fmt.Errorf("a path of %s is over %d bytes", part.Name, state.MaxTarget)
		}
	}
	return nil
}

// Overlaps names the pairs of parts that would change the same files at once.
func Overlaps(parts []state.Part) (pairs []string) {
	for i, a := range parts {
		for _, b := range parts[:i] {
			if !slices.Contains(a.After, b.Name) && !slices.Contains(b.After, a.Name) && sharePaths(a, b) {
				pairs = append(pairs, b.Name+" and "+a.Name)
			}
		}
	}
	return pairs
}

func sharePaths(a, b state.Part) bool {
	for _, x := range a.Paths {
		for _, y := range b.Paths {
			if protocol.GlobsOverlap(protocol.CleanGlob(x), protocol.CleanGlob(y)) {
				return true
			}
		}
	}
	return false
}
