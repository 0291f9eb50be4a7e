package lead

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// longestNote bounds each text of an order or an item, in bytes.
const longestNote = 8 << 10

// checkTexts takes pairs of a name and a text. A name that ends in ? may have no text.
func checkTexts(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		what, optional := strings.CutSuffix(pairs[i], "?")
		if !optional && strings.TrimSpace(pairs[i+1]) == "" {
			return fmt.Errorf("the %s is missing", what)
		} else if err := protocol.CheckText(what, pairs[i+1], longestNote); err != nil {
			return err
		}
	}
	return nil
}

// FindOrder returns the order that has a name, even if it is archived.
func FindOrder(l *ledger.Ledger, name string) (*state.Order, error) {
	if order := state.OrderOf(l.About(state.OrderPrefix + name)); order != nil {
		return order, nil
	}
	var names []string
	for _, subject := range l.Subjects(state.OrderPrefix) {
		names = append(names, strings.TrimPrefix(subject, state.OrderPrefix))
	}
	return nil, fmt.Errorf("no order %.60q: %s", name, suggest.Among(name, names))
}

// FindOpenOrder is FindOrder for one that must be open. No name is the only one that is.
func FindOpenOrder(l *ledger.Ledger, name string) (*state.Order, error) {
	if name != "" {
		order, err := FindOrder(l, name)
		if err == nil && !order.Open() {
			err = fmt.Errorf("the order %s is closed: open another", name)
		}
		return order, err
	}
	open := keep(state.EachSubject(l.Entries(state.OrderPrefix), state.OrderOf), (*state.Order).Open)
	if len(open) == 0 {
		return nil, ErrNoOrder
	} else if len(open) > 1 {
		return nil, fmt.Errorf("name the order: %s", words(open, mostAgents, func(o *state.Order) string { return o.Name }))
	}
	return open[0], nil
}

// ErrNoOrder means that no order was named, and none is open.
var ErrNoOrder = errors.New("no order is open")

// NamesCheck reports whether a done-when quotes a command, or says that something passes.
func NamesCheck(doneWhen string) bool {
	words := strings.FieldsFunc(strings.ToLower(doneWhen), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Count(doneWhen, "`") > 1 || slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"pass", "passes", "passing", "passed", "succeeds", "exits"}, word)
	})
}

// OpenOrder opens one. Opening it again, word for word, returns the first.
func OpenOrder(l *ledger.Ledger, name string, opening state.Opening) (order *state.Order, err error) {
	if name == "" {
		const mostWords = 4
		words := strings.Split(protocol.Slug(opening.Goal), "-")
		name = strings.Join(words[:min(len(words), mostWords)], "-")
	}
	if err := checkTexts("goal", opening.Goal, "why", opening.Why, "done_when", opening.DoneWhen, "check?", opening.Check); err != nil {
		return nil, err
	} else if err := protocol.CheckNewName(name); err != nil {
		return nil, fmt.Errorf("give the order a short name: %w", err)
	}
	err = l.Exclusively(func() error {
		switch order, _ = FindOrder(l, name); {
		case order != nil && order.Open() && order.Opening == opening:
			return nil
		case order != nil:
			return fmt.Errorf("there is an order %s, for %s: give this one another name", name, Quote(order.Goal, lineQuote))
		case name == state.Lead || name == string(state.Withdraw) || l.Task(name) != nil:
			return fmt.Errorf("the name %s is taken: give the order another", name)
		}
		if _, err := l.Write(ledger.Draft{Subject: state.OrderPrefix + name, By: state.Lead, Payload: opening}); err != nil {
			return err
		}
		order, err = FindOrder(l, name)
		return err
	})
	return order, err
}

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
		if err := cmp.Or(protocol.CheckNewName(part.Name), checkTexts("what of "+part.Name, part.What)); err != nil {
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
			if !slices.Contains(a.After, b.Name) && !slices.Contains(b.After, a.Name) && slices.ContainsFunc(a.Paths, func(x string) bool {
				return slices.ContainsFunc(b.Paths, func(y string) bool { return protocol.GlobsOverlap(protocol.CleanGlob(x), protocol.CleanGlob(y)) })
			}) {
				pairs = append(pairs, b.Name+" and "+a.Name)
			}
		}
	}
	return pairs
}
