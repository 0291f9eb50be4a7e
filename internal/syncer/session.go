package syncer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncthing/syncthing/lib/config"
	"github.com/syncthing/syncthing/lib/connections"
	"github.com/syncthing/syncthing/lib/connections/registry"
	"github.com/syncthing/syncthing/lib/discover"
	"github.com/syncthing/syncthing/lib/model"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/thejerf/suture/v4"

	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

const redialEvery = 2 * time.Second

// A session is one run of Syncthing's parts. lib/syncthing would assemble them
// too, but it needs generated files, and brings the GUI and usage reports.
type session struct {
	Options
	ctx  context.Context
	fail context.CancelCauseFunc

	index       *index
	config      config.Wrapper
	model       model.Model
	connections connections.Service
	discovery   *discovery
	services    sync.WaitGroup
	stopConfig  func()
	configuring sync.Mutex // keeps a redial from undoing a change of listeners

	reconfigured atomic.Pointer[chan struct{}] // closed at the next change

	links    sync.Map // connection id -> *workaround.Link
	folders  sync.Map // folder id -> *folder
	refusals sync.Map // device id -> how many connections in a row it has closed unanswered
	broken   sync.Map // folder id -> the error that keeps it from running
	applied  applied  // guarded by Engine.planning
}

func startSession(ctx context.Context, options Options) (*session, error) {
	s := &session{Options: options}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	s.reconfigured.Store(new(make(chan struct{})))
	logger := &workaround.Events{Handle: s.handle}
	var err error
	if s.index, err = openIndex(options.Index, options.Log, logger, s.fail); err != nil {
		s.fail(err)
		return nil, fmt.Errorf("opening the index: %w", err)
	}

	self, certificate := s.Identity.id(), s.Identity.certificate
	silent := config.New(self)
	Plan{}.configure(&silent, self, nil)
	s.config = config.Wrap("", silent, self, logger)
	keys, sockets := protocol.NewKeyGenerator(), registry.New()
	s.model = model.NewModel(s.config, self, s.index.Lowlevel, nil, logger, keys)
	s.discovery = &discovery{session: s, logger: logger}
	s.discovery.Manager = discover.NewManager(self, s.config, certificate, logger, s.discovery, sockets)
	s.connections = connections.NewService(s.config, self, gateway{s.model, s}, workaround.TLSConfig(certificate),
		s.discovery, workaround.Protocol, certificateName, logger, sockets, keys)

	// The configuration outlives its subscribers, which wait for it as they stop.
	lasting, stopConfig := context.WithCancel(context.WithoutCancel(ctx))
	s.stopConfig = stopConfig
	go func() { _ = s.config.Serve(lasting) }()
	for _, service := range []suture.Service{s.index, s.model, s.discovery, s.connections} {
		s.services.Go(func() { s.fail(service.Serve(s.ctx)) })
	}
	s.services.Go(s.redialWhileApart)
	return s, nil
}

// stop waits for the parts of a session that has ended, and returns why it did.
func (s *session) stop() error {
	s.services.Wait()
	s.stopConfig()
	for _, link := range s.allLinks() { // one that came while the model was stopping
		link.HangUp(ErrStopped)
	}
	cause := context.Cause(s.ctx)
	return errors.Join(cause, s.index.close(errors.Is(cause, context.Canceled)))
}

func (s *session) redialWhileApart() {
	for pace.Sleep(s.ctx, redialEvery) {
		s.redial()
	}
}

func (s *session) redial() {
	for _, device := range s.config.DeviceList() {
		if device.DeviceID != s.config.MyID() && !s.model.ConnectedTo(device.DeviceID) {
			s.configuring.Lock()
			defer s.configuring.Unlock()
			s.check(workaround.Redial(s.connections, s.config.RawCopy()))
			return
		}
	}
}

// check logs a workaround that no longer fits Syncthing. Sync goes on, slower.
func (s *session) check(err error) {
	if err != nil {
		s.Log.Warn("a workaround failed", "error", err)
	}
}
