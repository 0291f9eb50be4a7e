package web

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

type trainData struct {
	Trains []trainDrawing
	Repos  []string
}

// A trainDrawing has a row for each change, and beside them a column for each
// check, which spans the stack of changes that it tests.
type trainDrawing struct {
	*ops.Railway
	Cars   []carDrawing
	Stacks []state.CheckRun
	// OnBase are the checks that hold no change.
	OnBase []stackBar
	Width  int
	Pager  pager
}

type carDrawing struct {
	ops.Car
	Bars []stackBar
}

// A stackBar is one row's piece of a check's column.
type stackBar struct {
	X, Number   int
	Outcome     string
	First, Last bool
}

func trainPage(v *visit) (d trainData, err error) {
	railways, err := v.Railways()
	if err != nil {
		return d, err
	}
	for _, railway := range railways {
		d.Trains = append(d.Trains, drawTrain(v, railway))
	}
	offers, err := v.offers()
	d.Repos = offers.Repos
	return d, err
}

func drawTrain(v *visit, railway *ops.Railway) trainDrawing {
	const mostEnded, column = 15, 22
	d := trainDrawing{Railway: railway, Stacks: slices.Clone(railway.Checks)}
	slices.SortStableFunc(d.Stacks, func(a, b state.CheckRun) int { return len(a.Changes) - len(b.Changes) })
	d.Width, d.Ended = column*len(d.Stacks), d.Ended[:min(len(d.Ended), mostEnded)]
	for i, check := range d.Stacks {
		if len(check.Changes) == 0 {
			d.OnBase = append(d.OnBase, stackBar{column*i + column/2, i + 1, check.Outcome, true, true})
		}
	}
	var cars []ops.Car
	cars, d.Pager = paged(v, railway.Queue, 100)
	for _, car := range cars {
		row := carDrawing{Car: car}
		for i, check := range d.Stacks {
			if at := slices.Index(check.Changes, car.ID); at >= 0 {
				row.Bars = append(row.Bars, stackBar{column*i + column/2, i + 1, check.Outcome, at == 0, at == len(check.Changes)-1})
			}
		}
		d.Cars = append(d.Cars, row)
	}
	return d
}

type changeData struct {
	ops.Car
	Log ops.TrainLog
}

// changePage with no branch has the checks of the train as a whole.
func changePage(v *visit) (d changeData, err error) {
	d.Repo, d.Branch = v.Query.Get("repo"), v.Query.Get("branch")
	if d.Log, err = v.TrainLog(ops.TrainLogInput{Repo: d.Repo, Branch: d.Branch}); err != nil {
		return d, err
	}
	railways, err := v.Railways()
	for _, railway := range railways {
		for _, car := range slices.Concat(railway.Queue, railway.Ended) {
			if car.Repo == d.Repo && car.Branch == d.Branch {
				d.Car, v.Title = car, car.Branch
			}
		}
	}
	return d, err
}

func (a *act) askTrain(did string, ask func(context.Context, ops.TrainRequest) ([]queue.Row, error)) error {
	_, err := ask(a.ctx, ops.TrainRequest{Repo: a.field("repo"), Branches: strings.Fields(a.field("branch")), Key: a.key})
	a.say("%s %s", did, a.word("branch"))
	return err
}

func (a *act) board() error   { return a.askTrain("Boarded", a.TrainAdd) }
func (a *act) hold() error    { return a.askTrain("Held", a.TrainHold) }
func (a *act) release() error { return a.askTrain("Released", a.TrainRelease) }
func (a *act) drop() error    { return a.askTrain("Dropped", a.TrainDrop) }
