package web

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

var occupations = []state.Occupation{state.AtWork, state.OnHold, state.InReview, state.InCheck}

type timelineData struct {
	Last        string
	Choices     []string
	Occupations []state.Occupation
	Ticks       []tick
	Grid        template.HTML
	Lanes       []laneDrawing
	Pager       pager
}

// A tick is a label on an axis, at a percentage of its length.
type tick struct {
	At    string
	Label string
}

type laneDrawing struct {
	state.Doer
	Bars   template.HTML
	Totals []string // by occupation
}

func timelinePage(v *visit) (timelineData, error) {
	d := timelineData{Choices: []string{"1h", "6h", "24h", "7d"}, Occupations: occupations}
	d.Last = v.choice("last", "6h", "1h", "24h", "7d")
	hours := []time.Duration{1, 6, 24, 7 * 24}[slices.Index(d.Choices, d.Last)]
	v.recalling.Lock()
	defer v.recalling.Unlock()
	timeline, err := v.Timeline(&v.past, hours*time.Hour)
	axis := axis{timeline.From, max(timeline.To.Sub(timeline.From), time.Second)}
	var lanes []*ops.Lane
	lanes, d.Pager = paged(v, timeline.Lanes, 60)
	for _, lane := range lanes {
		drawing := laneDrawing{Doer: lane.Doer, Bars: axis.bars(lane.Spans)}
		for _, occupation := range occupations {
			drawing.Totals = append(drawing.Totals, lasting(lane.Total(occupation)))
		}
		d.Lanes = append(d.Lanes, drawing)
	}
	d.Ticks = axis.ticks()
	for _, tick := range d.Ticks {
		d.Grid += template.HTML(fmt.Sprintf(`<line x1="%s" x2="%[1]s" y1="-7" y2="27"/>`, tick.At))
	}
	return d, err
}

type axis struct {
	from   time.Time
	length time.Duration
}

func (a axis) percent(at time.Time) float64 { return 100 * float64(at.Sub(a.from)) / float64(a.length) }

// bars joins spans that no pixel would tell apart. It holds no text but ours.
func (a axis) bars(spans []state.Span) template.HTML {
	const thinnest = 0.25
	var svg strings.Builder
	for _, occupation := range occupations {
		y, height := 3, 14
		if occupation == state.InCheck { // a check and a review go on at once
			y, height = 11, 6
		}
		own := slices.DeleteFunc(slices.Clone(spans), func(s state.Span) bool { return s.Occupation != occupation })
		for len(own) > 0 {
			from, to, took := own[0].From, own[0].From, time.Duration(0)
			for ; len(own) > 0 && a.percent(own[0].From)-a.percent(to) < thinnest; own = own[1:] {
				to, took = own[0].To, took+own[0].To.Sub(own[0].From)
			}
			left := min(a.percent(from), 100-thinnest)
			fmt.Fprintf(&svg, `<rect class="%s" x="%.2f%%" width="%.2f%%" y="%d" height="%d" rx="2"><title>%[1]s for %[6]s, from %s</title></rect>`,
				occupation, left, max(a.percent(to)-left, thinnest), y, height, lasting(took), from.Local().Format("Mon 15:04:05"))
		}
	}
	return template.HTML(svg.String())
}

func (a axis) ticks() (ticks []tick) {
	const most = 6
	steps := []time.Duration{time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 2 * time.Hour, 6 * time.Hour, 24 * time.Hour}
	step, layout := 48*time.Hour, "15:04"
	if i := slices.IndexFunc(steps, func(step time.Duration) bool { return a.length/step < most }); i >= 0 {
		step = steps[i]
	}
	if step < time.Minute {
		layout = time.TimeOnly
	} else if step >= 24*time.Hour {
		layout = "Mon 2"
	}
	_, offset := a.from.Local().Zone()
	shift := time.Duration(offset) * time.Second
	for at := a.from.Add(shift).Truncate(step).Add(step - shift); a.percent(at) < 96; at = at.Add(step) {
		if a.percent(at) > 4 {
			ticks = append(ticks, tick{fmt.Sprintf("%.2f%%", a.percent(at)), at.Local().Format(layout)})
		}
	}
	return ticks
}
