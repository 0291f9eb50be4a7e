package github

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
)

func parseRemote(remote string) (host, owner, repo string) {
	path, overSSH := remote, false
	if address, err := url.Parse(remote); err == nil && strings.Contains(remote, "://") {
		host, path, overSSH = address.Hostname(), address.Path, address.Scheme == "ssh"
	} else if before, after, ok := strings.Cut(remote, ":"); ok && !strings.Contains(before, "/") {
		host, path, overSSH = before[strings.IndexByte(before, '@')+1:], after, true
	}
	parts := strings.Split(strings.TrimSuffix(strings.Trim(path, "/"), ".git"), "/")
	if len(parts) < 2 {
		return "", "", ""
	}
	if overSSH && host != publicHost {
		host = behindAlias(host)
	}
	if host = strings.ToLower(host); host == "ssh."+publicHost || host == "www."+publicHost {
		host = publicHost
	}
	return host, parts[len(parts)-2], parts[len(parts)-1]
}

// behindAlias sees through a name that ssh's settings give to github.com, as
// people with two accounts do. Any other host may be an address for ssh alone.
func behindAlias(host string) string {
	settings, _ := exec.Command("ssh", "-G", "--", host).Output()
	for line := range strings.Lines(string(settings)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok && strings.HasSuffix("."+name, "."+publicHost) {
			return name
		}
	}
	return host
}

// token finds the user's token for a host, in the order that gh does.
func token(ctx context.Context, host string) (string, error) {
	variables := [2]string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	if host == publicHost || strings.HasSuffix(host, ".ghe.com") {
		variables = [2]string{"GH_TOKEN", "GITHUB_TOKEN"}
	}
	found := cmp.Or(os.Getenv(variables[0]), os.Getenv(variables[1]))
	if found == "" {
		output, _ := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", host).Output()
		found = string(output)
	}
	if found = strings.TrimSpace(found); found == "" {
		return "", fmt.Errorf("no login for %s: run `gh auth login` on the train's machine, or give its node $%s", host, variables[0])
	}
	return found, nil
}
