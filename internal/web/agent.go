package web

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/tasks"
)

type agentData struct {
	ops.Task
	Tab     string
	Cards   []*needCard
	Steers  []ops.Steer
	Reports []ops.Report

	Output  []tasks.Entry
	Earlier string // the address of more of the output
	Cut     bool   // the start of the output, or the end of the diff, is not here
	Diff    []diffFile
	Told    ops.Told
	Pager   pager
}

func agentPage(v *visit) (d agentData, err error) {
	const mostSteers = 30
	named := ops.TasksInput{Names: []string{v.Query.Get("name")}}
	rows, err := v.Tasks(named)
	if err != nil {
		return d, err
	}
	d.Task, d.Tab, v.Title = rows[0], v.choice("tab", "output", "diff", "reports", "told"), rows[0].Label()
	for _, need := range v.Needs {
		if need.Fleet == v.Topic && need.Task == d.Name {
			d.Cards = append(d.Cards, v.cardOf(need))
		}
	}
	steers, err := v.Steers(named)
	slices.Reverse(steers)
	d.Steers = steers[:min(len(steers), mostSteers)]
	return d, cmp.Or(err, d.readTab(v))
}

func (d *agentData) readTab(v *visit) (err error) {
	switch d.Tab {
	case "diff":
		diff, err := v.Diff(d.Name)
		d.Diff, d.Cut = filesIn(diff.Patch), diff.Cut
		return err
	case "reports":
		reports, err := v.Reports(ops.TasksInput{Names: []string{d.Name}})
		slices.Reverse(reports)
		d.Reports, d.Pager = paged(v, reports, 20)
		return err
	case "told":
		d.Told, err = v.Told(ops.ToldInput{Name: d.Name})
		d.Told.Texts, d.Pager = paged(v, d.Told.Texts, 50)
		return err
	}
	in := ops.LogsInput{Name: d.Name, Last: 32 << 10}
	if v.Query.Has("more") {
		in.Last = 1 << 20
	}
	followErr := v.follow(d.Name) // first, so that nothing falls between
	log, err := v.Logs(in)
	if d.Output, d.Cut = tasks.Entries(log.Text, log.Start), log.Start > 0; d.Cut && log.Skipped == 0 && !v.Query.Has("more") {
		d.Earlier = v.with("more", "1")
	}
	return cmp.Or(err, followErr)
}

func (a *act) steer() error {
	_, err := a.Steer(ops.SteerInput{Name: a.field("name"), Text: a.field("text"), Now: a.on("now"), Key: a.key})
	return err
}

func (a *act) withdraw() error {
	_, err := a.Withdraw(a.ctx, a.ref())
	return err
}

func (a *act) stop() error {
	task, err := a.Stop(a.ctx, ops.StopInput{Name: a.field("name"), WhenDone: a.on("when-done"), Key: a.key})
	a.say("%s is %s", task.Name, task.State)
	return err
}

func (a *act) resume() error {
	task, err := a.Resume(a.ctx, ops.ResumeInput{Name: a.field("name"), Key: a.key})
	a.say("%s is %s", task.Name, task.State)
	return err
}
