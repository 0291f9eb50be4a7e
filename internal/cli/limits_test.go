package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/home"
)

// limits names, for each row of docs/limits.md, its package and constant, or its setting.
var limits = map[string]string{
	"A message's body, a handoff":                    "protocol MaxBody",
	"A subject, role, status or reason":              "protocol MaxLine",
	"An attachment, a context file":                  "protocol MaxAttachment",
	"Attachments of one message":                     "protocol MaxAttachments",
	"A card, a record":                               "protocol MaxHeader",
	"A body that `inbox`, `thread` or a wait prints": "internal/view longestListed",
	"A body that a hook injects":                     "internal/hook longestBody",
	"An agent's name":                                "protocol maxName",
	"A context file's topic":                         "protocol maxTopic",
	"Targets of one claim":                           "internal/ops mostTargets",
	"A claim's target":                               "internal/state MaxTarget",
	"A task's prompt, a message to a standing agent": "internal/tasks MaxPrompt",
	"Characters of a steer or an answer":             "internal/tasks MaxSteer",
	"Characters of a chat message":                   "internal/lead MaxMessage",
	"Open questions of one task":                     "internal/runner mostQuestions",
	"An edited prompt, instructions":                 "internal/ops MaxGuidance",
	"Characters of `MEMORY.md`":                      "memory.cap.file",
	"Characters of a memory topic":                   "memory.cap.topic",
	"Characters of a fleet's memory":                 "memory.cap.fleet",
	"A skill":                                        "internal/skills mostBytes",
	"Files of a skill":                               "internal/skills mostFiles",
	"A secret":                                       "internal/ops MaxSecret",
	"A pasted pairing code":                          "internal/cli longestCode",
	"A Definition":                                   "internal/definition MaxSize",
	"Triggers of a Definition":                       "internal/definition mostTriggers",
	"A webhook's body":                               "internal/trigger maxWebhook",
	"`.fleet/train.yml`":                             "internal/train/settings MaxSize",
	"`config.yml`":                                   "internal/home maxSettings",
	"A coding tool's settings, in `fleet setup`":     "internal/setup maxSettings",
	"A hook event":                                   "internal/hook maxEvent",
	"One line from a coding tool":                    "internal/harness/launch longestLine",
	"A transcript, on other machines":                "internal/runner tailBytes",
	"A check's output, on other machines":            "internal/train FullLog",
	"A check's output, on the train's machine":       "internal/train/yard longestFile",
	"A gated command's output":                       "internal/gate keptOutput",
}

func TestTheTableOfLimitsIsTrue(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/limits.md")
	require.NoError(t, err)
	stated := map[string]string{}
	for _, row := range regexp.MustCompile(`(?m)^\| (.+) \| ([\d,]+) ?(\w*) \|`).FindAllStringSubmatch(string(page), -1) {
		number, _ := strconv.Atoi(strings.ReplaceAll(row[2], ",", ""))
		stated[row[1]] = strconv.Itoa(number << map[string]int{"KiB": 10, "MiB": 20}[row[3]])
	}
	actual := map[string]string{}
	for what, source := range limits {
		if dir, name, isConstant := strings.Cut(source, " "); isConstant {
			actual[what] = constant(t, filepath.Join("../..", dir), name)
		} else if setting, err := home.Lookup(source); assert.NoError(t, err) {
			actual[what] = setting.Default
		}
	}
	require.Equal(t, actual, stated)
}

// constant evaluates a package's constant from its source, as most are not exported.
func constant(t *testing.T, dir, name string) (value string) {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name && len(spec.Values) > 0 {
				result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[0]))
				require.NoError(t, err)
				return result.Value.String()
			}
		}
	}
	return "no constant " + name + " in " + dir
}
