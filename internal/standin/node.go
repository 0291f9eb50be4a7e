package standin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/harness/fake"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/mcp"
	"github.com/fleetfs/fleet/internal/node"
	"github.com/fleetfs/fleet/internal/runner"
	"github.com/fleetfs/fleet/internal/scratch"
)

const nodeVariable = "FLEET_STANDIN_NODE"

// The two tools that the node offers. Both are the stand-in, with the models
// small and large.
const (
	Tool      = "stand-in"
	OtherTool = "understudy"
)

// Main makes this process the node, if Up started it. A program that calls Up
// calls Main first.
func Main() { MainWith(Obey) }

// MainWith is Main for a stand-in with a script of its own.
func MainWith(play func(*fake.Turn)) {
	if os.Getenv(nodeVariable) == "" {
		return
	}
	tool := &fake.Harness{Agent: play, Models: []string{"small", "large"}, Sent: func(_ *fake.Run, message harness.Message) {
		fmt.Println(time.Now().UnixNano(), message.ID)
	}}
	tool.ProbeTime, _ = time.ParseDuration(os.Getenv("STANDIN_PROBE_TIME")) // none, unless a test wants a slow tool
	parts := runner.Parts{
		Tools: func(home.Settings) []string { return []string{Tool, OtherTool} },
		Find:  func(home.Settings, string) (harness.Harness, error) { return tool, nil },
		Serve: mcp.ServeSupervised,
	}
	if err := node.Run(context.Background(), control.Options{Listen: "127.0.0.1:0"}, parts, nil); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Up starts a machine's node as a copy of this program. As each message reaches
// the stand-in, the node writes a line to sent that starts with the time in
// nanoseconds. ended receives when the node has exited.
func Up(m *scratch.Machine, sent, stderr io.Writer) (ended <-chan error, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(slices.Clone(m.Env), nodeVariable+"=1", "GORACE=atexit_sleep_ms=0"), sent, stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exit := make(chan error, 1)
	go func() { exit <- cmd.Wait() }()
	for !m.Home.Running() {
		select {
		case err := <-exit:
			return nil, errors.Join(errors.New("the node exited at once"), err)
		case <-time.After(5 * time.Millisecond):
		}
	}
	return exit, m.Up()
}
