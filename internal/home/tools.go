package home

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The settings of the coding tools and their confinement. None roams: each
// decides what runs on this machine.
var (
	ToolCommand = Setting{
		Key:  "tools." + wildcard + ".command",
		Help: "the program, with any arguments, for claude-code, codex, opencode or another ACP agent",
	}

	ConfineRead = Setting{
		Key:   "confine.read",
		Help:  "hidden files or sockets that agents and checks may use, separated by commas",
		Check: parses(ParsePaths),
	}
	ConfineWrite = Setting{
		Key:   "confine.write",
		Help:  "more paths that agents and checks may change, separated by commas",
		Check: parses(ParsePaths),
	}
	ConfineEnv = Setting{
		Key:  "confine.env",
		Help: "variables with secrets that agents and checks may have, such as NPM_TOKEN or AWS_*, separated by commas",
	}
	ConfineHide = Setting{
		Key:   "confine.hide",
		Help:  "more paths to hide from agents and checks, separated by commas",
		Check: parses(ParsePaths),
	}
)

// ParsePaths reads paths separated by commas, each absolute or under ~.
func ParsePaths(text string) (paths []string, err error) {
	for path := range strings.SplitSeq(text, ",") {
		if path = strings.TrimSpace(path); path == "" {
			continue
		}
		if !filepath.IsAbs(path) && path != "~" && !strings.HasPrefix(path, "~/") {
			return nil, fmt.Errorf("%.60q is a relative path: start it with / or ~/", path)
		}
		if path, err = Abs(path); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
