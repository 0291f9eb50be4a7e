//go:build linux

package standing_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// A chatServer is as much of Slack's or Discord's API as a bot uses.
type chatServer struct {
	t *testing.T
	*http.ServeMux
	url string
	// events go out on the socket. heard has what comes in on it, and posted each message.
	events, heard, posted chan string
	// farewell is the last that a connection is sent. The bot must then open another.
	farewell chan string
	// greetings replace the next hellos, and refusals the next answers to a post.
	greetings chan string
	refusals  chan http.HandlerFunc
}

// newChatServer greets each connection, and says ready once it has heard from it, if that is given.
func newChatServer(t *testing.T, hello, ready string) *chatServer {
	s := &chatServer{t: t, ServeMux: http.NewServeMux(), events: make(chan string, 20), heard: make(chan string, 200), posted: make(chan string, 20), farewell: make(chan string)}
	s.greetings, s.refusals = make(chan string, 5), make(chan http.HandlerFunc, 5)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.HandleFunc("/socket/", func(w http.ResponseWriter, r *http.Request) {
		conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		if other, ok := poll(s.greetings); ok {
			_ = conn.WriteMessage(websocket.TextMessage, []byte(other))
			return
		}
		if _ = conn.WriteMessage(websocket.TextMessage, []byte(hello)); ready != "" {
			if _, login, _ := conn.ReadMessage(); !strings.Contains(string(login), "discord-for-tests") {
				_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4004, "Authentication failed."))
				return
			}
			_ = conn.WriteMessage(websocket.TextMessage, []byte(ready))
		}
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			for _, data, err := conn.ReadMessage(); err == nil; _, data, err = conn.ReadMessage() {
				if strings.HasPrefix(string(data), `{"op":1,`) { // Discord acknowledges each heartbeat
					s.events <- `{"op": 11}`
				} else {
					s.heard <- string(data)
				}
			}
		}()
		for {
			select {
			case event := <-s.events:
				_ = conn.WriteMessage(websocket.TextMessage, []byte(event))
			case last := <-s.farewell:
				_ = conn.WriteMessage(websocket.TextMessage, []byte(last))
				<-closed
				return
			case <-time.After(time.Second):
				_ = conn.WriteMessage(websocket.PingMessage, nil)
			case <-closed:
				return
			}
		}
	})
	return s
}

func poll[T any](from chan T) (next T, ok bool) {
	select {
	case next = <-from:
		return next, true
	default:
		return next, false
	}
}

// unlessRefused serves a post.
func (s *chatServer) unlessRefused(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if refuse, ok := poll(s.refusals); ok {
			refuse(w, r)
		} else {
			serve(w, r)
		}
	}
}

func (s *chatServer) socket() string { return "ws" + strings.TrimPrefix(s.url, "http") + "/socket/" }

func (s *chatServer) next(from chan string) string {
	s.t.Helper()
	select {
	case text := <-from:
		return text
	case <-time.After(time.Minute):
		s.t.Fatal("the bot said nothing")
		return ""
	}
}

func (d desk) slack() *chatServer {
	s := newChatServer(d.t, `{"type": "hello", "num_connections": 1}`, "")
	s.HandleFunc("POST /apps.connections.open", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("Authorization") != "Bearer xapp-for-tests" {
			fmt.Fprint(w, `{"ok": false, "error": "not_allowed_token_type"}`)
			return
		}
		fmt.Fprintf(w, `{"ok": true, "url": %q}`, s.socket())
	})
	s.HandleFunc("POST /chat.postMessage", s.unlessRefused(func(w http.ResponseWriter, r *http.Request) {
		s.posted <- fmt.Sprintf("%s/%s parse=%s names=%s: %s", r.FormValue("channel"), r.FormValue("thread_ts"), r.FormValue("parse"), r.FormValue("link_names"), r.FormValue("text"))
		fmt.Fprint(w, `{"ok": true, "channel": "C1", "ts": "9.9"}`)
	}))
	d.Fleet("config", "set", "chat.slack.api", s.url)
	d.setSecret("SLACK_BOT_TOKEN", "xoxb-for-tests")
	d.setSecret("SLACK_APP_TOKEN", "xapp-for-tests")
	return s
}

func (s *chatServer) mentionOnSlack(channel, user, stamp, text string) {
	s.tellOnSlack(stamp, fmt.Sprintf(`"type": "app_mention", "channel": %q, "user": %q, "text": %q`, channel, user, text))
}

// tellOnSlack sends an event with these fields, and returns once the bot has acknowledged it.
func (s *chatServer) tellOnSlack(stamp, fields string) {
	s.events <- fmt.Sprintf(`{"type": "events_api", "envelope_id": "e%[1]s", "payload": {"type": "event_callback", "event_id": "Ev%[1]s", "event": {"ts": %[1]q, %s}}}`, stamp, fields)
	if ack := s.next(s.heard); !strings.Contains(ack, `"e`+stamp+`"`) {
		s.t.Fatal("not an acknowledgement: ", ack)
	}
}

func (d desk) discord() *chatServer {
	s := newChatServer(d.t, `{"op": 10, "d": {"heartbeat_interval": 45000}}`, `{"op": 0, "s": 1, "t": "READY", "d": {"session_id": "s", "user": {"id": "42", "bot": true}}}`)
	s.HandleFunc("GET /api/{version}/gateway", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"url": %q}`, s.socket()) })
	s.HandleFunc("GET /api/{version}/channels/{id}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"id": %q, "type": 0}`, r.PathValue("id"))
	})
	s.HandleFunc("POST /api/{version}/channels/{id}/messages/{message}/threads", s.unlessRefused(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"id": %q, "type": 11}`, r.PathValue("message"))
	}))
	s.HandleFunc("POST /api/{version}/channels/{id}/messages", s.unlessRefused(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.posted <- r.Header.Get("Authorization") + " in " + r.PathValue("id") + ": " + string(body)
		fmt.Fprint(w, `{"id": "900"}`)
	}))
	d.Fleet("config", "set", "chat.discord.api", s.url)
	d.setSecret("DISCORD_BOT_TOKEN", "discord-for-tests")
	return s
}

func (s *chatServer) sayOnDiscord(id, text, mentions string) {
	s.events <- fmt.Sprintf(`{"op": 0, "s": 2, "t": "MESSAGE_CREATE", "d": {"id": %q, "guild_id": "1", "channel_id": "77", "content": %q, "author": {"id": "5"}, "mentions": [{"id": %q}]}}`, id, text, mentions)
}
