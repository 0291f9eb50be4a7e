package browser

import (
	"bufio"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/fleetfs/fleet/internal/scratch"
)

// A Server is a running `fleet ui`.
type Server struct {
	// URL is the address that it printed.
	URL *url.URL
	Cmd *exec.Cmd
}

// Serve starts `fleet ui --no-open` on a machine.
func Serve(m *scratch.Machine, flags ...string) (*Server, error) {
	s := &Server{Cmd: m.Command(append([]string{"ui", "--no-open"}, flags...)...)}
	s.Cmd.Stderr = os.Stderr
	output, err := s.Cmd.StdoutPipe()
	if err != nil {
		return nil, err
	} else if err := s.Cmd.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("fleet ui printed no address: %w", errors.Join(err, s.Cmd.Wait()))
	}
	s.URL, err = url.Parse(strings.TrimSpace(line))
	return s, err
}

// At returns the address of a path, with no token.
func (s *Server) At(path string) string { return "http://" + s.URL.Host + path }

// Kill ends it as `kill -9` does. It may be called again.
func (s *Server) Kill() {
	if s.Cmd.ProcessState == nil {
		_ = s.Cmd.Process.Kill()
		_ = s.Cmd.Wait()
	}
}

// Bearer returns the Authorization header that a tab would earn.
func (s *Server) Bearer() (string, error) {
	conn, response, err := websocket.DefaultDialer.Dial("ws://"+s.URL.Host+"/-/live", nil)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	defer conn.Close()
	var greeting struct{ Run string }
	if err := errors.Join(conn.WriteJSON(""), conn.ReadJSON(&greeting)); err != nil {
		return "", err
	}
	mac := hmac.New(sha256.New, []byte(s.URL.Fragment))
	mac.Write([]byte("pass " + greeting.Run))
	return fmt.Sprintf("Bearer %x", mac.Sum(nil)), nil
}
