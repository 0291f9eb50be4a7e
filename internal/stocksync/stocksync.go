// Package stocksync runs an unmodified Syncthing for tests and benchmarks. It
// listens on loopback only, and everything that would reach another host is
// off before its first start.
package stocksync

import (
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"
	"time"

	"github.com/fleetfs/fleet/internal/scratch"
)

//go:embed config.xml
var configXML string

var configTemplate = template.Must(template.New("config").Parse(configXML))

// Syncthing is one running process.
type Syncthing struct {
	Device  string // its device id
	Address string // HOST:PORT on which peers reach it
	GUI     string // HOST:PORT of its REST API
	APIKey  string

	home    string
	process *exec.Cmd
	exited  chan struct{}
}

// Start runs binary, a 1.x or 2.x build, with its state and log in home, and
// returns when its REST API answers.
func Start(ctx context.Context, binary, home string) (*Syncthing, error) {
	s := &Syncthing{APIKey: rand.Text(), home: home, exited: make(chan struct{})}
	if err := s.configure(); err != nil {
		return nil, err
	}
	log, err := os.Create(s.LogPath())
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()

	s.process = exec.Command(binary, "serve", "--home", home, "--no-browser", "--no-restart")
	s.process.Stdout, s.process.Stderr = log, log
	// STMONITORED keeps it to one process, so that Stop ends all of it.
	s.process.Env = []string{"HOME=" + home, "STMONITORED=yes", "STNOUPGRADE=1", "STNODEFAULTFOLDER=1"}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.process.Wait()
		close(s.exited)
	}()
	if err := s.awaitAPI(ctx); err != nil {
		s.Stop()
		output, _ := os.ReadFile(s.LogPath())
		return nil, fmt.Errorf("%s did not start: %w\n%s", binary, err, output)
	}
	return s, nil
}

// Stop ends the process and waits for it.
func (s *Syncthing) Stop() {
	_ = s.process.Process.Kill()
	<-s.exited
}

// LogPath names the file that holds the process's output.
func (s *Syncthing) LogPath() string { return filepath.Join(s.home, "syncthing.log") }

func (s *Syncthing) configure() (err error) {
	if s.Address, err = scratch.FreeAddress(); err != nil {
		return err
	}
	if s.GUI, err = scratch.FreeAddress(); err != nil {
		return err
	}
	if err := os.MkdirAll(s.home, 0o700); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(s.home, "config.xml"))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return configTemplate.Execute(file, s)
}

func (s *Syncthing) awaitAPI(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		var status struct {
			MyID string `json:"myID"`
		}
		err := s.Get(ctx, "/rest/system/status", &status)
		if err == nil {
			s.Device = status.MyID
			return nil
		}
		select {
		case <-s.exited:
			return fmt.Errorf("it ended with %v", s.process.ProcessState)
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
