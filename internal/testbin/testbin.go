// Package testbin gives tests the built binaries and the outside programs that
// they run.
package testbin

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Dir returns a directory that holds fleet and fleetd, built from this
// checkout.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Module returns the top directory of this checkout.
func Module() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(thisFile, "..", "..", "..")
}

// build shares one directory between all test packages: go build links nothing
// when it finds the binaries up to date.
var build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Module(), "bin", "test")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", dir+string(filepath.Separator), "./cmd/...")
	cmd.Dir, cmd.Env = Module(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binaries: %w\n%s", err, output)
	}
	return dir, nil
})

// Need returns the path of an outside program: a name on PATH, or "$VARIABLE"
// for one that the environment points to. Without it the test is skipped.
func Need(t testing.TB, program string) string {
	t.Helper()
	name := program
	if variable, ok := strings.CutPrefix(program, "$"); ok {
		name = os.Getenv(variable)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "the program "+program)
	}
	return path
}

// Missing skips a test for want of something, or fails it when
// FLEET_TEST_STRICT is set, as it is in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("FLEET_TEST_STRICT") != "" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("skipped: this test needs %s", what)
}

// Eventually waits until a condition holds, and fails the test if it takes
// longer than any healthy run could.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	const patience = 90 * time.Second
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v until %s", patience, what)
		}
	}
}

// WithinOneDay waits for midnight in UTC if that is near. It is for a test of
// what starts afresh each day.
func WithinOneDay() {
	const day, longestTest = 24 * time.Hour, 2 * time.Minute
	if left := time.Until(time.Now().Truncate(day).Add(day)); left < longestTest {
		time.Sleep(left)
	}
}
