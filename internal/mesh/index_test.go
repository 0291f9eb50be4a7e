package mesh_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestAnIndexThatHasForgottenCausesNoConflict(t *testing.T) {
	t.Parallel()
	all := team(t, "steady", "forgetful", "bystander")
	steady, forgetful := all[0], all[1]
	index := forgetful.Home.Path("index")
	rewrite := func(m nodetest.Machine, text string) { write(m, "shop/context/"+m.Name+"--plan.md", text) }
	agree := func(text string) {
		for _, m := range all {
			m.AwaitFile("shop/context/steady--plan.md", text)
			m.AwaitFile("shop/context/forgetful--plan.md", text)
		}
	}
	for name, forget := range map[string]func(earlier string) error{
		"deleted":                     func(string) error { return os.RemoveAll(index) },
		"set back, as by a power cut": func(earlier string) error { return errors.Join(os.RemoveAll(index), os.Rename(earlier, index)) },
		"damaged in its tables": func(string) error {
			tables, err := filepath.Glob(filepath.Join(index, "*.ldb"))
			for _, table := range tables {
				data, _ := os.ReadFile(table)
				clear(data[:len(data)/2])
				err = errors.Join(err, os.WriteFile(table, data, 0o600))
			}
			return err
		},
	} {
		t.Log("the index is", name)
		earlier := filepath.Join(t.TempDir(), "index")
		forgetful.Kill()
		forgetful.Must(os.CopyFS(earlier, os.DirFS(index)))
		forgetful.Start()
		// A version counts seconds, and runs ahead of the clock when writes are quick.
		for i := range 30 {
			rewrite(steady, fmt.Sprint(name, i, "."))
			rewrite(forgetful, fmt.Sprint(name, i, "."))
			agree(fmt.Sprint(name, i, "."))
		}
		forgetful.Kill()
		forgetful.Must(forget(earlier))
		rewrite(steady, name+": the last word")
		rewrite(forgetful, name+": the last word")
		forgetful.Start()
		agree(name + ": the last word")
		awaitSame(t, all...)
	}
}

func TestALostIndexBringsNoHandledMailBack(t *testing.T) {
	t.Parallel()
	all := team(t, "steady", "forgetful", "bystander")
	steady, forgetful, bystander := all[0], all[1], all[2]
	var ids []string
	for range 5 {
		ids = append(ids, send(forgetful, steady, "its own"), send(bystander, steady, "another's"))
	}
	testbin.Eventually(t, "all have the mail", func() bool {
		return !slices.ContainsFunc(all, func(m nodetest.Machine) bool { return len(unread(m)) < len(ids) })
	})
	forgetful.Kill()
	forgetful.Must(os.RemoveAll(forgetful.Home.Path("index")))
	for _, id := range ids {
		receive(steady, id)
	}
	testbin.Eventually(t, "the others know that it is handled", func() bool { return len(unread(bystander)) == 0 })
	unsent := send(forgetful, bystander, "written while the node was down")

	forgetful.Start()
	receive(bystander, unsent)
	// No command of steady's runs, as one would move what came back to done/ again.
	testbin.Eventually(t, "no machine has the mail as unread", func() bool {
		return !slices.ContainsFunc(all, func(m nodetest.Machine) bool { return len(unread(m)) > 0 })
	})
	awaitSame(t, all...)
}

func unread(m nodetest.Machine) []string {
	paths, _ := filepath.Glob(m.Path("shop/inbox/steady/*.md"))
	return paths
}
