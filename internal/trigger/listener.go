package trigger

import (
	"context"
	"net"
	"net/http"
	"time"
)

// A listener receives webhooks.
type listener struct {
	address string
	server  *http.Server
	// unpublished holds what copies each stored event to the fleet's folder.
	unpublished chan func() error
}

// listen moves the listener to an address, or closes it for "".
func (s *Service) listen(address string) {
	if s.listener != nil && s.listener.address == address {
		return
	} else if s.listener != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		if s.listener.server.Shutdown(ctx) != nil {
			_ = s.listener.server.Close()
		}
		s.listener = nil
	}
	if address == "" {
		return
	}
	socket, err := net.Listen("tcp", address)
	if err != nil {
		for _, hooks := range s.routes.Load().hooks {
			s.announce(hooks[0].ledger, "Webhooks are not received: "+err.Error()+". Choose another address with `fleet config set webhooks.listen HOST:PORT`.")
		}
		return
	}
	l := &listener{address: address, unpublished: make(chan func() error, 4096)}
	l.server = &http.Server{
		Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.receive(w, r, l.unpublished) }),
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 15 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10,
	}
	closed := make(chan struct{})
	s.listener = l
	s.helpers.Go(func() {
		defer close(closed)
		_ = l.server.Serve(socket) // it ends when it is shut down
	})
	s.helpers.Go(func() { s.publish(l.unpublished, closed) })
}

// publish waits for a lull, so that its writes hold up no answer. What it does not
// get to, the ledger puts in the folder like any record that is missing.
func (s *Service) publish(unpublished chan func() error, closed <-chan struct{}) {
	const lull = 50 * time.Millisecond
	for {
		select {
		case <-closed:
			return
		case first := <-unpublished:
			for waiting := -1; waiting != len(unpublished); time.Sleep(lull) {
				waiting = len(unpublished)
			}
			s.warn("cannot put an event in the fleet yet", first())
			for range len(unpublished) {
				s.warn("cannot put an event in the fleet yet", (<-unpublished)())
			}
		}
	}
}
