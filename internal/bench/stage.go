package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fleetfs/fleet/internal/bench/aged"
	"github.com/fleetfs/fleet/internal/scratch"
)

// A stage is a fleet on which the script is played, from its first machine.
type stage struct {
	*scratch.Machine
	fleet   *aged.Fleet
	size    aged.Size
	values  map[string]string
	clients map[string]*sdk.ClientSession
}

const helperDefinition = `{"schema_version": 1, "description": "Helps", "instructions_md": "Help.", "config": {"name": "helper-{n}", "x-agentsfleet": {
	"triggers": [], "tools": ["memory_recall", "memory_store", "memory_forget"], "budget": {"daily_nanos": "1000000000000"}}}}`

func newStage(fleet *aged.Fleet, size aged.Size) *stage {
	m := fleet.Machines[0]
	newRepo(m, 1)
	for _, setting := range [][]string{{"agents.max", "50"}, {"lead.turns", "50"}, {"notify.desktop", "false"}, {"memory.refresh", "off"}} {
		must(m.Run("config", "set", setting[0], setting[1]))
	}
	return &stage{m, fleet, size, map[string]string{"dir": m.Dir, "old": fleet.Threads[len(fleet.Threads)/2], "body": body}, map[string]*sdk.ClientSession{}}
}

func (s *stage) close() {
	for _, client := range s.clients {
		_ = client.Close()
	}
	_ = s.Down()
}

var placeholderPattern, idPattern = regexp.MustCompile(`\{[a-z]+\}`), regexp.MustCompile(`\b[0-9a-f]{6,}\b`)

func (s *stage) fill(text string) string {
	text = strings.ReplaceAll(text, "{definition}", helperDefinition)
	return placeholderPattern.ReplaceAllStringFunc(text, func(name string) string { return s.values[name[1:len(name)-1]] })
}

// play takes a step, and checks that it worked.
func (s *stage) play(each step) (time.Duration, error) {
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		output, took, err := s.try(each)
		if err == nil && strings.Contains(output, s.fill(each.want)) {
			s.values[each.keep] = idPattern.FindString(output)
			if words := strings.Fields(output); len(words) > 0 {
				s.values["last"] = words[len(words)-1]
			}
			return took, nil
		} else if each.mark != "?" || time.Since(began) > time.Minute {
			return 0, errors.Join(fmt.Errorf("%s %.200s printed %.500q", each.who, s.fill(each.words), output), err)
		}
	}
}

func (s *stage) try(each step) (output string, took time.Duration, err error) {
	var cmd *exec.Cmd
	switch each.who {
	case "sh":
		cmd = exec.Command("sh", "-c", s.fill(each.words))
		cmd.Env, cmd.Dir = s.Env, s.Dir
	case "fleet", "hook":
		var words []string
		for _, word := range each.arguments() {
			words = append(words, strings.ReplaceAll(s.fill(word), `\n`, "\n"))
		}
		if cmd = s.Command(words...); each.who == "hook" {
			cmd.Env = append([]string{"CLAUDE_CODE_SESSION_ID=bench", "CLAUDE_PID=" + strconv.Itoa(os.Getpid())}, cmd.Env...)
		}
	default:
		tool, arguments, _ := strings.Cut(s.fill(each.words), " ")
		client, start := s.client(each.who), time.Now()
		result, err := client.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if took = time.Since(start); err != nil {
			return "", 0, err
		}
		text, _ := result.Content[0].(*sdk.TextContent)
		if result.IsError {
			err = fmt.Errorf("%s was refused", tool)
		}
		return text.Text, took, err
	}
	var stdout, stderr bytes.Buffer
	if cmd.Stdout, cmd.Stderr = &stdout, &stderr; each.input != "" {
		cmd.Stdin = strings.NewReader(s.fill(each.input) + "\n")
	}
	start := time.Now()
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return stdout.String(), time.Since(start), err
}

// client connects as a terminal's agent, as the person, or through the socket
// that a supervised agent has named in a file.
func (s *stage) client(who string) *sdk.ClientSession {
	if s.clients[who] == nil {
		var transport sdk.Transport
		switch who {
		case "agent":
			transport = &sdk.CommandTransport{Command: s.Command("mcp", "--as", "orch")}
		case "person":
			transport = &sdk.CommandTransport{Command: s.Command("mcp", "--person")}
		default:
			conn := must(net.Dial("unix", string(must(os.ReadFile(filepath.Join(s.Dir, who))))))
			transport = &sdk.IOTransport{Reader: conn, Writer: conn}
		}
		s.clients[who] = must(sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(context.Background(), transport, nil))
	}
	return s.clients[who]
}
