// Package web is `fleet ui`: pages that show what package ops reads, and forms
// that call what it does.
//
// A browser loads a shell that holds nothing of any fleet. Over one WebSocket
// the two sides then prove that they know the token, and the server tells of
// each change. The shell fetches its page as HTML, and patches it into place.
package web

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"time"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

// Options are the flags of `fleet ui`.
type Options struct {
	Listen, Topic, Dir   string
	Open, NewToken, JSON bool
}

type server struct {
	life context.Context
	gate
	fleets  *fleets
	keyring keyring
	replies replies
	chats   draftChats
}

// Serve prints the page's address, and serves it until ctx ends. If this machine
// serves it already, it only prints that address.
func Serve(ctx context.Context, options Options, stdout, stderr io.Writer) error {
	first := &ops.Session{Topic: options.Topic, Dir: options.Dir, Conversation: conversation.OfShell()}
	defer first.Close()
	if err := first.MayView(); err != nil {
		return err
	} else if _, err := first.Fleet(); err != nil && options.Topic+options.Dir != "" {
		return err
	}
	door, err := openDoor(ctx, options)
	if err != nil {
		return err
	}
	defer door.close()
	if door.listener == nil {
		view.Printf(stderr, "fleet: `fleet ui` is running already\n")
		return door.announce(first, options, stdout, stderr)
	}
	s := &server{life: ctx, gate: newGate(door.entry)}
	if s.fleets, err = watchFleets(ctx, first); err != nil {
		return err
	}
	s.keyring.changed = s.fleets.redraw
	if err := door.announce(first, options, stdout, stderr); err != nil {
		return err
	}
	return s.serve(door.listener, stderr)
}

func (s *server) serve(listener net.Listener, stderr io.Writer) error {
	httpServer := &http.Server{
		Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		ErrorLog: log.New(stderr, "fleet: ", 0),
	}
	context.AfterFunc(s.life, func() { _ = httpServer.Close() })
	err := httpServer.Serve(listener)
	s.chats.running.Wait() // each keeps what it has heard
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", serveShell)
	mux.HandleFunc("GET /{fleet}/{page}", serveShell)
	mux.HandleFunc("GET /-/{asset}", serveAsset)
	mux.HandleFunc("GET /-/live", s.serveLive)
	mux.HandleFunc("GET /{fleet}/page/{page}", s.private(s.servePage))
	mux.HandleFunc("GET /{fleet}/file/{name}", s.private(s.serveFile))
	mux.HandleFunc("POST /{fleet}/do/{verb}", s.private(s.serveAction))
	return mux
}
