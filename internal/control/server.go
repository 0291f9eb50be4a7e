package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
)

type handler func(ctx context.Context, input json.RawMessage, progress func(string)) (any, error)

// A Server answers calls. It is a service of the node.
type Server struct {
	home     Home
	handlers map[string]handler
}

// NewServer returns a server that knows no verb yet.
func NewServer(home Home) *Server { return &Server{home, map[string]handler{}} }

// Handle gives a verb its meaning. The context ends when the caller hangs up.
func (v Verb[In, Out]) Handle(s *Server, do func(ctx context.Context, input In, progress func(string)) (Out, error)) {
	s.handlers[string(v)] = func(ctx context.Context, encoded json.RawMessage, progress func(string)) (any, error) {
		var input In
		if err := json.Unmarshal(encoded, &input); err != nil {
			return nil, err
		}
		return do(ctx, input, progress)
	}
}

// Serve listens until ctx ends. Its caller must hold the home's lock.
func (s *Server) Serve(ctx context.Context) error {
	path, err := s.home.socket()
	if err != nil {
		return err
	}
	_ = os.Remove(path) // left by a node that was killed
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return errors.Join(ctx.Err(), err)
		}
		go s.answer(ctx, conn)
	}
}

func (s *Server) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var asked request
	if json.NewDecoder(conn).Decode(&asked) != nil {
		return
	}
	ctx, hungUp := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		hungUp()
	}()
	encoder := json.NewEncoder(conn)
	result, err := s.run(ctx, asked, func(text string) { _ = encoder.Encode(response{Progress: text}) })
	if err != nil {
		_ = encoder.Encode(response{Error: err.Error()})
		return
	}
	_ = encoder.Encode(response{Result: result})
}

func (s *Server) run(ctx context.Context, asked request, progress func(string)) (json.RawMessage, error) {
	do, ok := s.handlers[asked.Verb]
	if !ok {
		return nil, fmt.Errorf("the running node is too old for %q: run `fleet down`, then `fleet up`", asked.Verb)
	}
	result, err := do(ctx, asked.Input, progress)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func (*Server) String() string { return "control socket" }
