package confine

import (
	"errors"
	"os/exec"

	"github.com/fleetfs/fleet/internal/proctree"
)

func check() error { return errors.New("there is no sandbox for Windows: run the node in WSL 2") }

func start(*exec.Cmd, string, Env, Env, rules) (*proctree.Tree, error) { return nil, Check() }
