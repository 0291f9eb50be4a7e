// Package node is the fleetd process of a machine. It starts and supervises the
// services, and decides nothing.
package node

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/thejerf/suture/v4"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/gate"
	homes "github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead/steward"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/mesh"
	"github.com/fleetfs/fleet/internal/notify"
	"github.com/fleetfs/fleet/internal/refresh"
	"github.com/fleetfs/fleet/internal/runner"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/syncer"
	"github.com/fleetfs/fleet/internal/train/station"
	"github.com/fleetfs/fleet/internal/trigger"
	"github.com/fleetfs/fleet/internal/wake"
)

// ErrRunning means that this home has its node already.
var ErrRunning = errors.New("the node is already running")

// Run is the node, until ctx ends or it is told to stop. Its log also goes to
// console, if that is not nil.
func Run(ctx context.Context, options control.Options, parts runner.Parts, console io.Writer) error {
	home, lock, err := lockHome(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	logFile := &lumberjack.Logger{Filename: home.LogFile(), MaxSize: 5, MaxBackups: 3}
	defer logFile.Close()
	log := newLog(logFile, console)
	if err := syncer.LogTo(log.With("service", "syncthing")); err != nil {
		log.Warn("Syncthing also logs to standard output", "error", err)
	}

	machines, err := mesh.Open(home, options, log.With("service", "mesh"))
	if err != nil {
		log.Error("cannot start", "error", err)
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go stopIfEvicted(ctx, lock, stop)
	server := control.NewServer(home)
	machines.Handle(server)
	control.Stop.Handle(server, func(context.Context, control.Nothing, func(string)) (control.Nothing, error) {
		stop()
		return control.Nothing{}, nil
	})

	root, err := homes.Root()
	if err != nil {
		return err
	}
	services := append(machines.Services(), memoryReleaser{}, server)
	services = append(services, orchestration(string(home), root, machines, parts, server, log)...)

	wake.ReviveAll() // the node may be all that starts after a reboot
	log.Info("started", "home", home)
	defer log.Info("stopped")
	return Supervise(ctx, log, services...)
}

func newLog(file, console io.Writer) *slog.Logger {
	handlers := []slog.Handler{slog.NewJSONHandler(file, nil)}
	if console != nil {
		handlers = append(handlers, slog.NewTextHandler(console, nil))
	}
	return slog.New(slog.NewMultiHandler(handlers...))
}

// orchestration returns the services that work from signed records.
func orchestration(home, root string, machines *mesh.Mesh, parts runner.Parts, server *control.Server, log *slog.Logger) []suture.Service {
	logOf := func(service string) *slog.Logger { return log.With("service", service) }
	hub, device := ledger.NewHub(home, root, logOf("ledger")), machines.Roster().Self.Device
	tasks := runner.New(parts, hub, home, device, logOf("runner"))
	tasks.Handle(server)
	return []suture.Service{
		hub,
		tasks,
		station.New(hub, home, device, logOf("train")),
		steward.New(hub, home, device, machines.Awaited, logOf("steward")),
		gate.New(hub, home, device, logOf("gate")),
		notify.New(hub, home, logOf("notify")),
		refresh.NewService(hub, device, logOf("refresh")),
		standing.NewService(hub, device, tasks.PostOffer, logOf("standing")),
		trigger.New(hub, device, logOf("triggers")),
	}
}
