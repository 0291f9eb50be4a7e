package confine

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/fleetfs/fleet/internal/proctree"
)

// With its own process ids, the command can neither see nor signal ours, and
// the kernel ends all that it started when bubblewrap, or the node, dies.
const baseArguments = `--unshare-user-try --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session
	--ro-bind / / --dev /dev --proc /proc`

var errNoBubblewrap = errors.New("bubblewrap is not installed: install it with your package manager, as in `apt install bubblewrap`")

func check() error {
	output, err := exec.Command("bwrap", append(strings.Fields(baseArguments), "/bin/sh", "-c", "")...).CombinedOutput()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errNoBubblewrap
	case err != nil:
		return fmt.Errorf("bubblewrap says %q: allow it user namespaces (on Ubuntu, with the AppArmor profile bwrap-userns-restrict)", bytes.TrimSpace(output))
	}
	return nil
}

func start(cmd *exec.Cmd, mark string, env, user Env, rs rules) (*proctree.Tree, error) {
	bubblewrap, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errNoBubblewrap
	}
	// These hold the sockets of ssh-agent, D-Bus, tmux and Docker, and gain
	// new ones at each login.
	for _, shared := range []string{"/tmp", "/var/tmp", "/run", os.TempDir(), user["TMPDIR"], user["XDG_RUNTIME_DIR"]} {
		if isDir(shared) && rs.at(resolve(shared)).access == visible {
			rs.add(scratch, shared)
		}
	}
	path := filepath.SplitList(env["PATH"])
	for i := range path {
		path[i] = rs.keepVisible(path[i])
	}
	env["PATH"] = strings.Join(path, ":")
	program := cmd.Path
	if filepath.IsAbs(program) {
		program = filepath.Join(rs.keepVisible(filepath.Dir(program)), filepath.Base(program))
		rs.keepVisible(resolve(program))
	}
	rs.keepVisible(filepath.Dir(resolve("/etc/resolv.conf")))
	rs.keepVisible(resolve("/etc/resolv.conf"))
	rs.hideSockets()

	m := mounts{rules: rs, args: strings.Fields(baseArguments), files: slices.Clone(cmd.ExtraFiles)}
	defer func(callers int) {
		for _, file := range m.files[callers:] {
			_ = file.Close()
		}
	}(len(m.files))
	if err := m.build(user); err != nil {
		return nil, err
	}
	cmd.Args = slices.Concat([]string{"bwrap"}, m.args, []string{"--chdir", resolve(cmd.Dir), "--", program}, cmd.Args[1:])
	cmd.Path, cmd.Env, cmd.ExtraFiles = bubblewrap, env.List(), m.files
	return proctree.Start(cmd, mark, proctree.Options{Wrapped: true, OnThread: closeAbstractSockets})
}

// keepVisible brings back a path that lies in a scratch directory, and returns
// the name under which it is found.
func (rs *rules) keepVisible(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	target := resolve(path)
	if r := rs.at(target); r.access == scratch && r.path != target {
		rs.add(visible, target)
	}
	if r := rs.at(path); r.access == scratch || r.access == hidden {
		return target // the link to it is gone
	}
	return path
}

// hideSockets covers every other socket that is listening now. A read-only
// mount does not stop a connection.
func (rs *rules) hideSockets() {
	table, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(table)) {
		_, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !named || path == "var/lib/sss/pipes/nss" { // it answers who a user is
			continue
		}
		if path = resolve("/" + path); rs.at(path).access == visible {
			rs.insert(rule{path: path, access: hidden})
		}
	}
}

// closeAbstractSockets keeps the thread's children from the sockets that have
// no path to hide. Landlock can do that from Linux 6.12.
func closeAbstractSockets() error {
	const scopes = 6 // the first version with them
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < scopes {
		return nil
	}
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return os.NewSyscallError("landlock_create_ruleset", errno)
	}
	defer unix.Close(int(ruleset))
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
