package wake

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

const commandsDir = "wake"

// A Command is how this machine's owner has chosen to wake one agent. It is
// kept in the home: whatever syncs a fleet could plant one in the folder.
type Command struct {
	Fleet string `json:"fleet"`
	Name  string `json:"name"`
	// Line is run by the system's shell, in Dir.
	Line string `json:"command"`
	Dir  string `json:"dir"`
}

func commandPath(agent *fleetfs.Agent) (string, error) {
	dir, err := home.Dir()
	if err != nil {
		return "", err
	}
	fleet, err := filepath.EvalSymlinks(agent.Fleet().Dir())
	return filepath.Join(dir, commandsDir, agent.Name()+"."+protocol.DerivedID(fleet)+".json"), err
}

// CommandOf returns the agent's wake command, if it has one.
func CommandOf(agent *fleetfs.Agent) (Command, bool) {
	path, err := commandPath(agent)
	if err != nil {
		return Command{}, false
	}
	return readCommand(path)
}

func readCommand(path string) (command Command, ok bool) {
	data, err := durable.Read(path)
	ok = err == nil && json.Unmarshal([]byte(protocol.Text(data)), &command) == nil && command.Line != ""
	return command, ok
}

// Commands returns every wake command on this machine.
func Commands() (commands []Command) {
	dir, err := home.Dir()
	if err != nil {
		return nil
	}
	files, _ := os.ReadDir(filepath.Join(dir, commandsDir))
	for _, file := range files {
		if command, ok := readCommand(filepath.Join(dir, commandsDir, file.Name())); ok {
			commands = append(commands, command)
		}
	}
	return commands
}

// SetCommand stores the agent's wake command, to be run in the present working
// directory. An empty line removes it.
func SetCommand(agent *fleetfs.Agent, line string) error {
	path, err := commandPath(agent)
	if err != nil {
		return err
	}
	if line == "" {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(Command{agent.Fleet().Dir(), agent.Name(), line, here}, "", "  ")
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return durable.Replace(path, data, 0o600) // it may hold a token
}
