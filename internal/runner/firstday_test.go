package runner_test

import (
	"bufio"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/standin"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

// One person's first day, from a laptop that does none of the work.
func TestTheShortFormsOfAFirstDay(t *testing.T) {
	t.Parallel()
	h, laptop := newHost(t, "desk", "agents.max", ""), nodetest.Started(t, "laptop")
	h.Must(h.Invite(laptop.Machine))
	laptop.AwaitOutput("repositories: shop", "machines")
	offer := nodetest.Get[[]ops.MachineAtWork](laptop, "machines")[1].Offer
	require.True(t, 1 <= offer.Slots && offer.Slots <= 2*runtime.NumCPU(), "%d slots by default", offer.Slots)

	// No --repo, no quotes, and no names to wait for.
	latch := standin.NewLatch(t)
	laptop.Fleet("spawn", "first", "--kind", "read", "--prompt", "@say BEGUN"+latch.Tool()+"@say LAST-WORDS")
	followers := []func() string{follow(t, h.Machine, "first"), follow(t, laptop, "first")}
	laptop.Fleet("steer", "first", "use", "the", "Money", "type")
	laptop.AwaitOutput("use the Money type", "steers")
	h.AwaitOutput("use the Money type", "steers")
	_, code := laptop.Pipe("", "wait", "--timeout", "0.1")
	require.Equal(t, 2, code, "a wait with no names waits for the open task")
	latch.Open()
	laptop.Fleet("wait")
	for _, rest := range followers {
		testbin.Contains(t, rest(), "LAST-WORDS", "node: done")
	}
	testbin.Contains(t, laptop.Fleet("logs", "first", "-f"), "BEGUN", "LAST-WORDS")

	// A stop leaves a finished task done, and mail then leaves it alone.
	testbin.Contains(t, laptop.Fleet("stop", "first"), "first: done")
	require.True(t, h.await("first", state.Done).Muted)
	laptop.Fleet("steer", "first", "@say AGAIN", "--wait")
	require.False(t, h.await("first", state.Done).Muted)

	// What is cleaned leaves the list of agents.
	laptop.Fleet("wait", "first")
	testbin.Contains(t, h.Fleet("who"), "first")
	laptop.Fleet("clean", "--yes")
	testbin.Eventually(t, "its card is gone", func() bool { return !strings.Contains(laptop.Fleet("who"), "first") })
	restorable := laptop.Fleet("restore")
	require.NotContains(t, restorable, "posts/")
	testbin.Contains(t, restorable, "agents/first.yml")

	// A bridge holds no tasks, so it is never the fleet that is meant.
	guest := nodetest.Started(t, "guest")
	laptop.Fleet("init", "bridge")
	laptop.Refuses("no fleet is chosen", "tasks")
	guest.Fleet("pair", laptop.Fleet("invite", "--guest", "--fleet", "bridge"), "--timeout", "90")
	laptop.AwaitOutput("no tasks", "tasks")
	laptop.Fleet("spawn", "second", "--kind", "read", "--prompt", "@say hello")
	laptop.Refuses("no fleet is chosen", "who")
	require.True(t, slices.ContainsFunc(nodetest.Get[[]ops.Task](laptop, "tasks", "--fleet", "shop"), func(t ops.Task) bool { return t.Name == "second" }))

	output, code := laptop.Pipe("", "chat", "is", "anyone", "there", "--wait", "--timeout", "0.1")
	require.Equal(t, 2, code)
	testbin.Contains(t, output, "no reply yet")
	testbin.Contains(t, laptop.Fleet("chat", "--history"), "is anyone there")
}

// follow runs `logs -f` until the agent has begun. rest returns what it prints
// from then until it exits by itself.
func follow(t *testing.T, m nodetest.Machine, name string) (rest func() string) {
	cmd := m.Command("logs", name, "-f", "--timeout", "90")
	cmd.Stderr = os.Stderr
	pipe, err := cmd.StdoutPipe()
	m.Must(err)
	m.Must(cmd.Start())
	output := bufio.NewReader(pipe)
	for line := ""; !strings.Contains(line, "agent: BEGUN"); {
		line, err = output.ReadString('\n')
		require.NoError(t, err)
	}
	return func() string {
		text, _ := io.ReadAll(output)
		require.NoError(t, cmd.Wait())
		return string(text)
	}
}
