package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/fleetfs/fleet/internal/home"
)

const (
	serverTable  = "mcp_servers.fleet"
	sandboxTable = "sandbox_workspace_write"
	rootsKey     = sandboxTable + ".writable_roots"
)

// codexSettings is what fleet reads of config.toml.
type codexSettings struct {
	Servers map[string]struct{ Command string } `toml:"mcp_servers"`
	Sandbox struct {
		Roots []string `toml:"writable_roots"`
	} `toml:"sandbox_workspace_write"`
	Profile  string `toml:"default_permissions"`
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]struct {
			Hash string `toml:"trusted_hash"`
		}
	}
}

func readCodexSettings(text string) (settings codexSettings, err error) {
	err = toml.Unmarshal([]byte(text), &settings)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return settings, err
}

func (s codexSettings) writes(root string) bool {
	want, _ := home.Abs(root)
	return slices.ContainsFunc(s.Sandbox.Roots, func(listed string) bool {
		have, _ := home.Abs(listed)
		return have == want
	})
}

// codexEdits is what fleet puts in config.toml.
type codexEdits struct {
	program string
	// roots are for the sandbox to write. The fleet root is the first.
	roots []string
}

func (e codexEdits) install(text string) (string, error) {
	settings, err := readCodexSettings(text)
	if err != nil {
		return "", err
	}
	doc := tomlDoc(text)
	for _, root := range e.roots {
		if !settings.writes(root) {
			doc = addRoot(doc, root)
		}
	}
	command, spelled := doc.find(serverTable + ".command")
	switch found, exists := settings.Servers["fleet"]; {
	case !exists:
		doc = doc.addLines(len(doc), "\n["+serverTable+"]\ncommand = "+quoted(e.program)+"\n"+codexServer)
	case !isFleet(found.Command):
		return "", errNameTaken
	case spelled && found.Command != e.program: // the rest may be the user's own tuning
		doc = doc.replace(command.texts[0].span, quoted(e.program))
	}
	if after, err := readCodexSettings(string(doc)); err != nil || !after.writes(e.roots[0]) {
		return "", fmt.Errorf("nothing can be added to an inline table: write mcp_servers and %s as [tables]", sandboxTable)
	}
	return string(doc), nil
}

func addRoot(doc tomlDoc, root string) tomlDoc {
	if list, ok := doc.find(rootsKey); ok {
		open := list.keyEnd + strings.IndexByte(string(doc[list.keyEnd:]), '[') + 1
		if len(list.texts) == 0 {
			return doc.replace(span{open, open}, quoted(root))
		}
		last := list.texts[len(list.texts)-1].end
		return doc.replace(span{last, last}, ", "+quoted(root))
	}
	line := "writable_roots = [" + quoted(root) + "]\n"
	switch table := doc.under(sandboxTable); {
	case len(table) == 0:
		return doc.addLines(len(doc), "\n["+sandboxTable+"]\n"+line)
	case table[0].header:
		return doc.addLines(table[0].end, line)
	default:
		return doc.addLines(table[0].end, sandboxTable+"."+line)
	}
}

func (e codexEdits) remove(text string, before receipt) (string, error) {
	settings, err := readCodexSettings(text)
	if err != nil {
		return "", err
	}
	doc, original := tomlDoc(text), tomlDoc(before.Original)
	if isFleet(settings.Servers["fleet"].Command) {
		for _, s := range slices.Backward(doc.under(serverTable)) {
			doc = doc.cut(s)
		}
	}
	theirs, _ := readCodexSettings(before.Original)
	for _, root := range slices.Concat(e.roots, before.Roots) {
		if !theirs.writes(root) {
			doc = removeRoot(doc, root)
		}
	}
	if list, ok := doc.find(rootsKey); ok && len(list.texts) == 0 && len(original.under(rootsKey)) == 0 {
		doc = doc.cut(list)
	}
	if table := doc.under(sandboxTable); len(table) == 1 && table[0].header && len(original.under(sandboxTable)) == 0 {
		doc = doc.cut(table[0])
	}
	if _, err := readCodexSettings(string(doc)); err != nil {
		return "", fmt.Errorf("take %s out of %s by hand", e.roots[0], rootsKey)
	}
	return string(doc), nil
}

// removeRoot takes the comma on the side where addRoot put one, if it can.
func removeRoot(doc tomlDoc, root string) tomlDoc {
	list, _ := doc.find(rootsKey)
	i := slices.IndexFunc(list.texts, func(text tomlText) bool { return text.value == root })
	if i < 0 {
		return doc
	}
	cut := list.texts[i].span
	if i > 0 && strings.TrimSpace(string(doc[list.texts[i-1].end:cut.start])) == "," {
		cut.start = list.texts[i-1].end
	} else if rest, ok := strings.CutPrefix(strings.TrimLeft(string(doc[cut.end:]), " \t\r\n"), ","); ok {
		cut.end = len(doc) - len(strings.TrimLeft(rest, " "))
	}
	return doc.replace(cut, "")
}

func (e codexEdits) survey(text string) (found survey) {
	settings, _ := readCodexSettings(text)
	if program := settings.Servers["fleet"].Command; isFleet(program) {
		found.program = program
	}
	found.note(found.program != "", "the MCP server")
	if !settings.writes(e.roots[0]) {
		found.missing = append(found.missing, e.roots[0]+" among the sandbox's writable roots")
	}
	return found
}
