package web

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ops"
)

type usageData struct {
	ops.Spend
	Last     string
	Choices  []string
	Columns  []column
	Levels   []tick
	Ceiling  string // the height of the budget's line, if it has one
	Limits   []ops.Usage
	Standing []ops.StandingAgent
}

// A column is one period's bar, in percentages of the chart.
type column struct {
	X, Middle, Width, Y, Height string
	Label, Title                string
}

func usagePage(v *visit) (d usageData, err error) {
	const day, mostShares = 24 * time.Hour, 8
	d.Choices = []string{"24h", "7d", "30d"}
	d.Last = v.choice("last", "7d", "24h", "30d")
	in := []ops.SpendInput{{Period: time.Hour, Periods: 24}, {Period: day, Periods: 7}, {Period: day, Periods: 30}}[slices.Index(d.Choices, d.Last)]
	v.recalling.Lock()
	defer v.recalling.Unlock()
	if d.Spend, err = v.Spend(&v.past, in); err != nil {
		return d, err
	}
	d.Agents = d.Agents[:min(len(d.Agents), mostShares)]
	d.draw(in.Period == day)
	limits, limitsErr := v.Usage()
	standing, err := v.StandingAgents()
	d.Limits, d.Standing = limits, slices.DeleteFunc(standing, func(a ops.StandingAgent) bool { return a.Daily == 0 })
	return d, cmp.Or(limitsErr, err)
}

func (d *usageData) draw(daily bool) {
	const levels, mostLabels = 4, 7
	percent := func(fraction float64) string { return fmt.Sprintf("%.2f%%", 100*fraction) }
	highest := slices.MaxFunc(d.Periods, func(a, b ops.Period) int { return cmp.Compare(a.Nanos, b.Nanos) }).Nanos
	if daily && d.Budget != nil {
		highest = max(highest, *d.Budget)
	}
	step := roundUp(max(float64(highest)/levels, 1e7))
	top := levels * step
	for level := range levels + 1 {
		d.Levels = append(d.Levels, tick{percent(1 - float64(level)/levels), strings.TrimSuffix(dollars(int64(float64(level)*step)), ".00")})
	}
	if daily && d.Budget != nil {
		d.Ceiling = percent(1 - float64(*d.Budget)/top)
	}
	slot, every := 1/float64(len(d.Periods)), (len(d.Periods)+mostLabels-1)/mostLabels
	for i, period := range d.Periods {
		label, height := period.Start.Local().Format("15:04"), float64(period.Nanos)/top
		if daily {
			label = period.Start.Format("Jan 2")
		}
		c := column{percent(slot * (float64(i) + 0.2)), percent(slot * (float64(i) + 0.5)), percent(slot * 0.6), percent(1 - height), percent(height), "", label + ": " + dollars(period.Nanos)}
		if (len(d.Periods)-1-i)%every == 0 {
			c.Label = label
		}
		d.Columns = append(d.Columns, c)
	}
}

// roundUp returns the least of 1, 2, 5, 10, 20 and so on that is not below a value.
func roundUp(value float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(value)))
	for _, times := range []float64{1, 2, 5} {
		if times*unit >= value {
			return times * unit
		}
	}
	return 10 * unit
}

func (a *act) setBudget() (err error) {
	_, err = a.SetEverywhere(a.ctx, home.FleetBudget.For(a.topic).Key, a.word("dollars"))
	a.say("Saved, for all your machines")
	return err
}
