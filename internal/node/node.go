// Package node is the fleetd process of a machine. It starts and supervises the
// services, and decides nothing.
package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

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
	home, err := control.FindHome()
	if err != nil {
		return err
	}
	lock, err := lockHome(ctx, home)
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
	records := ledger.NewHub(string(home), root, log.With("service", "ledger"))
	tasks := runner.New(parts, records, string(home), machines.Roster().Self.Device, log.With("service", "runner"))
	tasks.Handle(server)
	trains := station.New(records, string(home), machines.Roster().Self.Device, log.With("service", "train"))
	refreshes := refresh.NewService(records, machines.Roster().Self.Device, log.With("service", "refresh"))
	stewards := steward.New(records, string(home), machines.Roster().Self.Device, machines.Awaited, log.With("service", "steward"))
	gates := gate.New(records, string(home), machines.Roster().Self.Device, log.With("service", "gate"))
	bell := notify.New(records, string(home), log.With("service", "notify"))

	agents := &standing.Service{Hub: records, Device: machines.Roster().Self.Device, Restock: tasks.Restock, Log: log.With("service", "standing")}
	triggers := trigger.New(records, machines.Roster().Self.Device, log.With("service", "triggers"))

	wake.ReviveAll() // the node may be all that starts after a reboot
	log.Info("started", "home", home)
	defer log.Info("stopped")
	return Supervise(ctx, log, append(machines.Services(), thrift{}, server, records, tasks, trains, stewards, gates, bell, refreshes, agents, triggers)...)
}

// Supervise runs services until ctx ends. One that fails or panics is started
// again, and the others never notice.
func Supervise(ctx context.Context, log *slog.Logger, services ...suture.Service) error {
	spec := suture.Spec{
		FailureThreshold: 2,
		FailureBackoff:   2 * time.Second,
		Timeout:          20 * time.Second,
		EventHook: func(event suture.Event) {
			if kind := event.Type(); kind != suture.EventTypeBackoff && kind != suture.EventTypeResume {
				log.Error("a service failed", "event", event.String())
			}
		},
	}
	all := suture.New("node", spec)
	for _, service := range services {
		// A supervisor backs off as a whole, so each service has its own.
		own := suture.New(fmt.Sprint(service), spec)
		own.Add(contained{service})
		all.Add(own)
	}
	if err := all.Serve(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

// contained hides the errors with which a service would end the whole tree, or
// never be restarted. Syncthing's parts return both kinds.
type contained struct{ suture.Service }

func (c contained) Serve(ctx context.Context) error {
	if err := c.Service.Serve(ctx); ctx.Err() == nil {
		return fmt.Errorf("%v: %v", c.Service, err) //nolint:errorlint // on purpose
	}
	return ctx.Err()
}

func (c contained) String() string { return fmt.Sprint(c.Service) }

func newLog(file, console io.Writer) *slog.Logger {
	handlers := []slog.Handler{slog.NewJSONHandler(file, nil)}
	if console != nil {
		handlers = append(handlers, slog.NewTextHandler(console, nil))
	}
	return slog.New(slog.NewMultiHandler(handlers...))
}
