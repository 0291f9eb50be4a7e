package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// Configure returns the environment that gives git these keys and values, after
// any that the user gives it in the same way.
func Configure(pairs ...string) []string {
	theirs, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	return numbered(theirs, pairs)
}

// ConfigureLocal is Configure for a copy between two repositories of this machine,
// which a user who distrusts paths as remotes has not meant to forbid. Only version
// 2 of the protocol serves a commit that no ref names.
func ConfigureLocal(pairs ...string) []string {
	env := Configure(append(pairs, "protocol.file.allow", "always", "protocol.version", "2")...)
	if allowed, limited := os.LookupEnv("GIT_ALLOW_PROTOCOL"); limited {
		env = append(env, "GIT_ALLOW_PROTOCOL="+allowed+":file")
	}
	return env
}

// ConfigureOnly is Configure, in place of all settings but the repository's own.
func ConfigureOnly(pairs ...string) []string {
	return append(numbered(0, pairs), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
}

// numbered also turns hooks off: one may be an agent's code.
func numbered(first int, pairs []string) []string {
	pairs = append([]string{"core.hooksPath", os.DevNull}, pairs...)
	if runtime.GOOS == "windows" { // a worktree lies deep in the home
		pairs = append(pairs, "core.longpaths", "true")
	}
	env := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(first+len(pairs)/2)}
	for i := range len(pairs) / 2 {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", first+i, pairs[2*i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", first+i, pairs[2*i+1]))
	}
	return env
}

// Bash names the bash that goes with git. On Windows that one is not on PATH,
// and one that is would run in another system.
func Bash(ctx context.Context) string {
	if runtime.GOOS != "windows" {
		return "bash"
	}
	helpers, _ := run(ctx, "", "--exec-path") // GIT/mingw64/libexec/git-core
	return filepath.Join(helpers, "..", "..", "..", "bin", "bash.exe")
}

// Require fails unless git is at least version 2.minor, naming who needs that.
func Require(ctx context.Context, who string, minor int) error {
	said, err := run(ctx, "", "version")
	version := strings.TrimPrefix(said, "git version ")
	var has struct{ major, minor int }
	if errors.Is(err, exec.ErrNotFound) {
		version = "none on its PATH"
	} else if _, unreadable := fmt.Sscanf(version, "%d.%d", &has.major, &has.minor); unreadable != nil || has.major > 2 || has.major == 2 && has.minor >= minor {
		return err
	}
	return fmt.Errorf("%s needs git 2.%d or later, and this machine has %s: install a newer one", who, minor, version)
}
