package standing

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// ErrSpent is wrapped when a budget has nothing left.
var ErrSpent = errors.New("is spent")

func dayOf(now time.Time) string { return now.UTC().Format(time.DateOnly) }

func spendingFile(l *ledger.Ledger) string { return dir(l, "spending.json") }

// Spent returns what a machine has spent. Its own count is in its home, and it
// posts a copy for the others.
func Spent(l *ledger.Ledger, device string, now time.Time) (spending state.Spending, err error) {
	if self, _ := l.Self(); self.Device != device {
		spending, _ = ledger.Posted[state.Spending](l, device, device)
		return spending.On(dayOf(now)), nil
	}
	if err := durable.ReadJSON(spendingFile(l), &spending); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return spending, fmt.Errorf("cannot tell what has been spent; mend or remove %s: %w", spendingFile(l), err)
	}
	return spending.On(dayOf(now)), nil
}

// An Account holds one run to its agent's budgets, and to its fleet's.
type Account struct {
	Ledger   *ledger.Ledger
	Settings home.Settings
	// Grant is nil for a task that is no standing agent's.
	Grant *Grant
}

func (a Account) fleetCap() (nanos int64, capped bool) {
	return a.Settings.Budget(a.Ledger.Fleet.Topic())
}

// Capped reports whether any budget covers the run.
func (a Account) Capped() bool {
	_, capped := a.fleetCap()
	return capped || a.Grant != nil
}

// Left returns what the tightest budget has left, or an error if that is nothing.
func (a Account) Left(now time.Time) (left int64, err error) {
	known, err := a.Ledger.Roster()
	if err != nil {
		return 0, err
	}
	return a.LeftOn(known.Self.Device, now)
}

// LeftOn is Left, for a run on any of the owner's machines.
func (a Account) LeftOn(host string, now time.Time) (left int64, err error) {
	known, err := a.Ledger.Roster()
	if err != nil {
		return 0, err
	}
	own, err := Spent(a.Ledger, host, now)
	left = math.MaxInt64
	hold := func(what string, limit, used int64) {
		left = min(left, limit-used)
		if used >= limit {
			err = cmp.Or(err, fmt.Errorf("%s of %s %w", what, definition.Dollars(limit), ErrSpent))
		}
	}
	if g := a.Grant; g != nil {
		hold("its daily budget", g.Def.Budget.Daily.Int(), own.Today[g.Agent])
		if g.Def.Budget.Monthly != "" {
			hold("its monthly budget", g.Def.Budget.Monthly.Int(), own.Month[g.Agent])
		}
	}
	if limit, capped := a.fleetCap(); capped {
		here, _ := Spent(a.Ledger, known.Self.Device, now)
		used := total(here)
		for _, machine := range known.Machines {
			theirs, _ := Spent(a.Ledger, machine.Device, now)
			used += total(theirs)
		}
		hold("the fleet's daily budget", limit, used)
	}
	return left, err
}

func total(spending state.Spending) (nanos int64) {
	for _, each := range spending.Today {
		nanos += each
	}
	return nanos
}

// charging is enough, as only the node writes what its machine has spent.
var charging sync.Mutex

// Charge adds to what has been spent, and returns once that is on disk.
func (a Account) Charge(nanos int64, now time.Time) error {
	charging.Lock()
	defer charging.Unlock()
	self, err := a.Ledger.Self()
	spending, readErr := Spent(a.Ledger, self.Device, now)
	if err = cmp.Or(err, readErr, os.MkdirAll(filepath.Dir(spendingFile(a.Ledger)), 0o700)); err != nil {
		return err
	}
	agent := ""
	if a.Grant != nil {
		agent = a.Grant.Agent
	}
	for _, counts := range []*map[string]int64{&spending.Today, &spending.Month} {
		if *counts == nil {
			*counts = map[string]int64{}
		}
		(*counts)[agent] = max(0, (*counts)[agent]+nanos)
	}
	return cmp.Or(durable.WriteJSON(spendingFile(a.Ledger), spending), a.Ledger.Post(self.Device, spending))
}

// Price returns what tokens cost by the settings: the model's prices, else the tool's.
func Price(settings home.Settings, profile state.Profile, input, cached, output int64) (nanos int64, err error) {
	model := protocol.Slug(profile.Model)
	prices, err := home.ParsePrices(cmp.Or(settings[home.Prices.For(model).Key], settings[home.Prices.For(profile.Tool).Key]))
	if err != nil {
		return 0, fmt.Errorf("%s reports no cost, so its budget needs prices: run `fleet config set prices.%s INPUT,CACHED,OUTPUT`, in dollars for a million tokens",
			profile.Tool, cmp.Or(model, profile.Tool))
	}
	const nanosPerToken = 1e9 / 1e6
	return int64(math.Ceil(nanosPerToken * (prices[0]*float64(input) + prices[1]*float64(cached) + prices[2]*float64(output)))), nil
}
