package confine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/fleetfs/fleet/internal/proctree"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// check tries a profile with every kind of rule, and that it really refuses.
func check() error {
	args := seatbelt(rules{{path: "/private/etc/hosts", access: hidden}, {path: "/private/tmp", access: writable}, {path: "/usr", access: readable}})
	output, err := exec.Command(sandboxExec, append(args, "/bin/sh", "-c", "! cat /etc/hosts")...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("sandbox-exec says %.200q: start the node outside any other sandbox", bytes.TrimSpace(output))
	}
	return nil
}

func start(cmd *exec.Cmd, mark string, env, user Env, rs rules) (*proctree.Tree, error) {
	// A redacted file can only be hidden here, and git stops without its own.
	if r := rs.at(resolve(user.Place("GIT_CONFIG_GLOBAL", ".gitconfig"))); r.access == redacted {
		copied, err := os.CreateTemp(env["TMPDIR"], "gitconfig")
		if err != nil {
			return nil, err
		}
		_, err = copied.Write(r.content)
		if err := errors.Join(err, copied.Close()); err != nil {
			return nil, err
		}
		env["GIT_CONFIG_GLOBAL"] = copied.Name()
	}
	cmd.Args = slices.Concat([]string{sandboxExec}, seatbelt(rs), []string{"--", cmd.Path}, cmd.Args[1:])
	cmd.Path, cmd.Env = sandboxExec, env.List()
	return proctree.Start(cmd, mark, proctree.Options{})
}
