package settings

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/fleetfs/fleet/protocol"
)

const proposal = `# The merge train reads this file from the base branch.

# Runs in a clean checkout of each commit that may land.
%s
# review: true          # a fresh agent reviews each patch
# slots: 4              # checks at once
# batch: 64             # changes in one check; 1 is a serial queue
# check_timeout: 30m
# review_timeout: 30m
# github: true          # open pull requests, and wait for the required checks
`

// Propose returns a settings file. With no check it is one to fill in.
func Propose(check string) string {
	line, _ := yaml.Marshal(map[string]string{"check": check}) // text always encodes
	return fmt.Sprintf(proposal, line)
}

// GuessCheck returns the command that most likely tests a checkout, or "".
func GuessCheck(checkout fs.FS) string {
	read := func(name string) string {
		if info, err := fs.Stat(checkout, name); err != nil || !info.Mode().IsRegular() || info.Size() > protocol.MaxBody {
			return ""
		}
		data, _ := fs.ReadFile(checkout, name)
		return protocol.Text(data)
	}
	has := func(name string) bool {
		_, err := fs.Stat(checkout, name)
		return err == nil
	}
	testRule := regexp.MustCompile(`(?m)^test\s*:([^=]|$)`)
	var npm struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal([]byte(read("package.json")), &npm)
	npmTest := npm.Scripts.Test != "" && !strings.Contains(npm.Scripts.Test, "no test specified")
	for _, guess := range []struct {
		fits  bool
		check string
	}{
		{testRule.MatchString(read("Makefile")), "make test"},
		{testRule.MatchString(read("justfile")), "just test"},
		{has("go.mod"), "go vet ./... && go test ./..."},
		{has("Cargo.toml"), "cargo test"},
		{npmTest && has("pnpm-lock.yaml"), "pnpm install --frozen-lockfile && pnpm test"},
		{npmTest && has("yarn.lock"), "yarn install --frozen-lockfile && yarn test"},
		{npmTest && has("package-lock.json"), "npm ci && npm test"},
		{npmTest, "npm install && npm test"},
		{has("uv.lock"), "uv run pytest"},
		{has("pyproject.toml") || has("pytest.ini") || has("setup.py"), "python3 -m pytest"},
		{has("gradlew"), "./gradlew check"},
		{has("pom.xml"), "mvn --batch-mode verify"},
		{has("CMakeLists.txt"), "cmake -B build && cmake --build build && ctest --test-dir build"},
	} {
		if guess.fits {
			return guess.check
		}
	}
	return ""
}
