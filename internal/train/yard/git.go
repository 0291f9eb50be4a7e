package yard

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/git"
)

// A call is how to run one git command.
type call struct {
	dir, stdin string
	env        []string
}

// run returns the output even if the command fails.
func (c call) run(ctx context.Context, args ...string) (string, error) {
	output, err := git.Run(ctx, c.dir, c.stdin, c.env, args...)
	if failed, ok := errors.AsType[*git.Failure](err); ok {
		output = failed.Stdout
	}
	return output, err
}

// steady has git flush what it writes, and start nothing in the background.
var steady = []string{"core.fsync", "committed", "gc.auto", "0", "maintenance.auto", "false"}

func configure(pairs ...string) []string { return git.Configure(append(pairs, steady...)...) }

func local(pairs ...string) []string { return git.ConfigureLocal(append(pairs, steady...)...) }

// sealed keeps the user's settings from a command that handles unread code: a
// file's attributes could name one of their filters or merge drivers.
func sealed() []string {
	return git.ConfigureOnly(append([]string{"core.attributesFile", os.DevNull, "core.quotePath", "false", "checkout.workers", "0"}, steady...)...)
}

// with prepares a command in the yard's own repository.
func (y *Yard) with(stdin string, env ...string) call {
	return call{y.dir, stdin, slices.Concat(sealed(), []string{"GIT_DIR=" + y.gitDir()}, y.committer, env)}
}

func (y *Yard) git(ctx context.Context, args ...string) (string, error) {
	return y.with("").run(ctx, args...)
}

// checkout runs a command in the user's checkout.
func (y *Yard) checkout(ctx context.Context, args ...string) (string, error) {
	return call{dir: y.repo.Path}.run(ctx, args...)
}

// remote runs a command in the yard that reaches the remote, as origin, in the
// way that the user's checkout would.
func (y *Yard) remote(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Minute) // a first fetch can be large
	defer cancel()
	const keys = `^(credential\.|http\.|url\.|ssh\.|protocol\.|core\.(sshcommand|askpass|gitproxy)$|remote\..*\.(url|pushurl|proxy|uploadpack|receivepack)$)`
	theirs, err := y.checkout(ctx, "config", "--null", "--get-regexp", keys)
	if err != nil && !git.SaidNo(err) {
		return "", err
	}
	inYard := "GIT_DIR=" + y.gitDir()
	ours, _ := call{env: append(configure(), inYard)}.run(ctx, "config", "--null", "--get-regexp", keys)
	shared := strings.Split(ours, "\x00")
	pairs := []string{"http.lowSpeedLimit", "1", "http.lowSpeedTime", "120"}
	for entry := range strings.SplitSeq(theirs, "\x00") {
		key, value, hasValue := strings.Cut(entry, "\n")
		if i := slices.Index(shared, entry); i >= 0 {
			shared = slices.Delete(shared, i, i+1)
		} else if setting, ok := strings.CutPrefix(key, "remote."+y.repo.Remote+"."); ok {
			pairs = append(pairs, "remote.origin."+setting, value)
		} else if !hasValue {
			pairs = append(pairs, key, "true")
		} else if !strings.HasPrefix(key, "remote.") {
			pairs = append(pairs, key, value)
		}
	}
	env := configure(pairs...)
	if y.repo.Remote == "" {
		// The checkout is no server: it takes no signed push, and no options.
		env = local(append(pairs, "remote.origin.url", y.repo.Path, "remote.origin.receivepack", "git -c receive.denyCurrentBranch=refuse receive-pack",
			"push.gpgSign", "false", "push.pushOption", "")...)
	}
	// A remote may be a path relative to the checkout.
	return call{y.repo.Path, stdin, append(env, inYard)}.run(ctx, args...)
}

// Address returns the remote's address, as the user wrote it.
func (y *Yard) Address(ctx context.Context) (string, error) {
	if y.repo.Remote == "" {
		return "", errors.New("the repository has no remote")
	}
	return y.checkout(ctx, "config", "remote."+y.repo.Remote+".url")
}
