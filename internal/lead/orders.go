package lead

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// longestNote bounds each text of an order or an item, in bytes.
const longestNote = 8 << 10

func optional(what, text string) error { return protocol.CheckText(what, text, longestNote) }

func required(what, text string) error {
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("the %s is missing", what)
	}
	return optional(what, text)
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
	return strings.Count(doneWhen, "`") > 1 || slices.ContainsFunc(wordsOf(doneWhen), func(word string) bool {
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
	err = cmp.Or(required("goal", opening.Goal), required("why", opening.Why), required("done_when", opening.DoneWhen))
	if err := cmp.Or(err, optional("check", opening.Check)); err != nil {
		return nil, err
	} else if err := protocol.CheckNewName(name); err != nil {
		return nil, fmt.Errorf("give the order a short name: %w", err)
	}
	err = l.Exclusively(func() error {
		order, _ = FindOrder(l, name)
		switch {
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
