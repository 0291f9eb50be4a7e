package trash

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestVersionsComeBackUntilTheyExpire(t *testing.T) {
	must := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	folder, err := os.OpenRoot(t.TempDir())
	must(err)
	defer folder.Close()
	const name = "context/plan~v1.md"
	replace := func(text string) { must(folder.WriteFile("new", []byte(text), 0o644), folder.Rename("new", name)) }
	count := func(under string, want int) []Version {
		t.Helper()
		versions, err := List(folder, under)
		if must(err); len(versions) != want {
			t.Fatalf("under %s: %v, want %d versions", under, versions, want)
		}
		return versions
	}
	count(".", 0)
	now := time.Now().UTC()
	long := now.AddDate(0, 0, -Days)
	must(folder.Mkdir("context", 0o755))
	replace("first")
	must(Keep(folder, name, long))
	replace("thinned out")
	must(Keep(folder, name, long))
	replace("second")
	must(Take(folder, name, time.Now()))
	count("cont", 0)
	count("context", 2)

	for i, want := range []string{"first", "second"} {
		must(Restore(folder, count(name, 2)[i]))
		if got, _ := folder.ReadFile(name); string(got) != want {
			t.Errorf("restored %q, want %q", got, want)
		}
	}
	must(Expire(folder, now))
	count(name, 3) // the second restore kept what it replaced
	must(Expire(folder, now.Add(25*time.Hour)))
	count(name, 2)
}
