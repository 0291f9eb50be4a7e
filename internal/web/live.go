package web

import (
	"context"
	"net/http"
	"time"

	"github.com/gorilla/websocket"
)

// A greeting answers a browser's challenge.
type greeting struct {
	Run   string `json:"run"`
	Proof string `json:"proof"`
	// Version changes with the shell's files, so that a tab which has older ones reloads.
	Version string `json:"version"`
}

// serveLive sends a tab the kinds of each change, as a number. It is a WebSocket,
// since a browser keeps only six ordinary connections to a host, in all its tabs.
func (s *server) serveLive(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return // it has answered
	}
	defer conn.Close()
	ctx, cancel := context.WithCancel(s.life)
	defer cancel()
	changes := s.fleets.subscribe(ctx)
	if !s.greet(conn) {
		return
	}
	go func() {
		_, _, _ = conn.NextReader() // a tab says nothing more
		cancel()
	}()
	for err := conn.WriteJSON(0); err == nil; {
		select {
		case <-ctx.Done():
			return
		case kinds := <-changes:
			err = conn.WriteJSON(kinds)
		}
	}
}

func (s *server) greet(conn *websocket.Conn) (admitted bool) {
	const longest, patience = 200, time.Minute
	conn.SetReadLimit(longest)
	var challenge, pass string
	return conn.SetReadDeadline(time.Now().Add(patience)) == nil &&
		conn.ReadJSON(&challenge) == nil &&
		conn.WriteJSON(greeting{s.run, s.proof(challenge), assetsVersion()}) == nil &&
		conn.ReadJSON(&pass) == nil && s.admits(pass) &&
		conn.SetReadDeadline(time.Time{}) == nil
}
