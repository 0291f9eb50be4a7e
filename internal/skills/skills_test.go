package skills

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/ledger/ledgertest"
)

func writeSkill(t *testing.T, dir, description string) string {
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "scripts"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, mainFile), []byte("\ufeff---\r\ndescription: "+description+"\r\n---\r\nbody\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "scripts", "run"), []byte("#!/bin/sh\n"), 0o700))
	return dir
}

func add(t *testing.T, l *ledger.Ledger, name, description string) {
	_, err := Add(l, writeSkill(t, filepath.Join(t.TempDir(), name), description), nil, "")
	require.NoError(t, err)
}

func descriptions(skills []Skill) (all []string) {
	for _, skill := range skills {
		all = append(all, skill.Name+"="+skill.Description)
	}
	return all
}

func TestEachToolGetsWhatItWouldNotFind(t *testing.T) {
	m := ledgertest.Machines(t, "a")[0]
	shop, checkout := m.Fleet("shop"), t.TempDir()
	add(t, m.Own(), "deploy", "owner's")
	add(t, m.Own(), "tone", "Use when: writing")
	add(t, shop, "deploy", "fleet's")
	add(t, shop, "lint", "fleet's")
	add(t, m.Fleet("blog"), "publish", "another fleet's")
	writeSkill(t, filepath.Join(checkout, ".claude/skills/lint"), "for Claude")
	writeSkill(t, filepath.Join(checkout, ".agents/skills/sql"), ">\r\n  for\r\n  Codex")
	_ = os.Symlink(writeSkill(t, t.TempDir(), "outside"), filepath.Join(checkout, ".claude/skills/link"))
	for tool, want := range map[string][]string{
		"claude-code": {"deploy=fleet's", "sql=for Codex", "tone=Use when: writing"},
		"codex":       {"deploy=fleet's", "lint=for Claude", "tone=Use when: writing"},
		"other":       {"deploy=fleet's", "lint=for Claude", "sql=for Codex", "tone=Use when: writing"},
	} {
		offered, err := Offer(shop, checkout, tool)
		require.NoError(t, err)
		require.Equal(t, want, descriptions(offered), tool)
		for _, skill := range offered {
			require.FileExists(t, filepath.Join(filepath.Dir(skill.Path), "scripts", "run"))
		}
	}
	require.NoError(t, Remove(shop, "deploy", ""))
	offered, err := Offer(shop, "", "other")
	require.NoError(t, err)
	require.Equal(t, []string{"deploy=owner's", "lint=fleet's", "tone=Use when: writing"}, descriptions(offered))
}

func TestAFileThatWasChangedAfterSigningIsNotInstalled(t *testing.T) {
	shop := ledgertest.Machines(t, "a")[0].Fleet("shop")
	add(t, shop, "deploy", "fleet's")
	require.NoError(t, shop.Fleet.WriteFile(blobsDir+"/"+List(shop)[0].files[1].Hash, []byte("planted")))
	offered, err := Offer(shop, "", "other")
	require.ErrorIs(t, err, ErrIncomplete)
	require.Empty(t, offered)
}

func TestWhatIsNoSkill(t *testing.T) {
	shop := ledgertest.Machines(t, "a")[0].Fleet("shop")
	for want, dir := range map[string]string{
		"has no SKILL.md":      t.TempDir(),
		"must start with":      writeSkill(t, t.TempDir(), ""),
		"holds a GitHub token": writeSkill(t, t.TempDir(), "ghp_"+strings.Repeat("x", 36)),
	} {
		_, err := Add(shop, dir, nil, "")
		require.ErrorContains(t, err, want)
	}
	require.Empty(t, List(shop))
}
