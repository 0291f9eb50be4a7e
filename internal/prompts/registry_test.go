package prompts_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/testbin"
)

var update = flag.Bool("update", false, "rewrite the table in docs/prompts.md")

func TestTheDocsListEveryPrompt(t *testing.T) {
	const mark = "<!-- The rest is generated: make docs -->\n"
	path := filepath.Join(testbin.Module(), "docs", "prompts.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	prose, _, _ := strings.Cut(string(page), mark)
	want := prose + mark + "\n| Id | When it is sent | Rules that code enforces | Rules that only the words do |\n|---|---|---|---|\n"
	for _, p := range prompts.All() {
		rules := map[bool][]string{}
		for _, rule := range p.Rules {
			rules[rule.Enforced] = append(rules[rule.Enforced], rule.Words)
		}
		cells := strings.Join([]string{"`" + p.ID + "`", p.When, strings.Join(rules[true], "; "), strings.Join(rules[false], "; ")}, "\x00")
		want += "| " + strings.NewReplacer("|", `\|`, "\x00", " | ").Replace(cells) + " |\n"
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
	} else if string(page) != want {
		t.Error("docs/prompts.md is out of date: run `make docs`")
	}
}

// A survey looks through source code for words that could reach a model from
// outside the registry. TestEveryWordComesFromTheRegistry looks at what does.
type survey struct {
	files    *token.FileSet
	named    map[string]bool
	problems []string
}

func (s *survey) read(path string, source any) error {
	file, err := parser.ParseFile(s.files, path, source, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	// Only these files may hand text to a coding tool, and only what was rendered.
	sender := slices.ContainsFunc([]string{"internal/runner/effects.go", "internal/runner/run.go", "internal/runner/aside.go"}, func(name string) bool { return strings.HasSuffix(filepath.ToSlash(path), name) })
	driver := strings.Contains(filepath.ToSlash(path), "internal/harness/")
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			text, _ := strconv.Unquote(node.Value)
			if s.named[text] = true; strings.Contains(text, `jsonschema:"`) {
				s.complain(node, "an argument's hint belongs in its tool's prompt")
			}
		case *ast.CallExpr:
			s.call(node)
		case *ast.CompositeLit:
			switch name := spell(node.Type); name {
			case "harness.Message":
				if !sender && !driver {
					s.complain(node, "only the runner sends messages")
				}
				s.refuseSentences(node)
			case "prompts.Values", "values", "state.Job", "state.Request", "harness.Spec", "harness.Answer", "sdk.Tool", "sdk.ServerOptions", "jsonschema.Schema":
				s.refuseSentences(node)
			}
		case *ast.AssignStmt:
			if target := spell(node.Lhs[0]); strings.HasSuffix(target, ".Instructions") || strings.HasSuffix(target, ".Description") || strings.HasSuffix(target, "values[]") {
				s.refuseSentences(node)
			}
		}
		return true
	})
	return nil
}

func (s *survey) call(call *ast.CallExpr) {
	name, id := spell(call.Fun), ""
	switch {
	case name == "add" && len(call.Args) == 4 && spell(call.Args[0]) == "s":
		id = prompts.ToolPrefix + literal(call.Args[1])
	case strings.HasSuffix(strings.ToLower(name), "render") && len(call.Args) == 2:
		id = literal(call.Args[0])
	}
	if _, found := prompts.Find(id); id != "" && !found {
		s.complain(call, "no prompt "+id)
	}
	s.named[id] = true
}

func (s *survey) refuseSentences(within ast.Node) {
	const longestLabel = 3 // words, as in "none given"
	ast.Inspect(within, func(node ast.Node) bool {
		if text := literal(node); len(strings.Fields(text))-strings.Count(text, "%") > longestLabel {
			s.complain(node, fmt.Sprintf("%q belongs in a prompt", text))
		}
		return true
	})
}

func (s *survey) complain(node ast.Node, problem string) {
	s.problems = append(s.problems, s.files.Position(node.Pos()).String()+": "+problem)
}

func literal(node ast.Node) (text string) {
	if lit, ok := node.(*ast.BasicLit); ok {
		text, _ = strconv.Unquote(lit.Value)
	}
	return text
}

func spell(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return spell(expr.X) + "." + expr.Sel.Name
	case *ast.IndexExpr:
		return spell(expr.X) + "[]"
	}
	return ""
}

func TestNoCodeHoldsWordsForAModel(t *testing.T) {
	s := survey{files: token.NewFileSet(), named: map[string]bool{}}
	require.NoError(t, filepath.WalkDir(testbin.Module(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{".git", "bin", "bench", "examples", "fleettest", "standin", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		} else if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		return s.read(path, nil)
	}))
	for _, id := range prompts.IDs() {
		if !s.named[id] {
			s.problems = append(s.problems, "nothing sends the prompt "+id)
		}
	}
	require.Empty(t, strings.Join(s.problems, "\n"))

	for _, planted := range []string{
		`run.Send(harness.Message{Text: text})`,
		`spec.Instructions += "and be quick about it"`,
		`set.Render("task.resume", prompts.Values{"x": "and be quick about it"})`,
		`set.Render("task.secret", nil)`,
		`add(s, "secret", verb, text)`,
		"type in struct{ X int `jsonschema:\"a hint\"` }",
	} {
		s.problems = nil
		require.NoError(t, s.read("planted.go", "package p; func f() { "+planted+" }"))
		require.Len(t, s.problems, 1, planted)
	}
}
