package fleettest_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/fleettest"
)

func TestMain(m *testing.M) { fleettest.Main(m) }

func TestAScriptDrivesBothTools(t *testing.T) {
	t.Setenv("SECRET_OF_THE_TESTER", "leaked")
	m := fleettest.NewMachine(t, "laptop")
	claude, codex := m.InstallClaude(), m.InstallCodex()
	for name, model := range map[string]*fleettest.Model{"claude": claude, "codex": codex} {
		model.Script("get going",
			fleettest.Create(filepath.Join(m.Project, name+".txt"), "edited"),
			fleettest.Shell("echo $((6*7))=$(printenv SECRET_OF_THE_TESTER)="),
			fleettest.Say("all finished"))
	}
	runs := map[string]*fleettest.Process{"claude": m.ClaudeHeadless("get going"), "codex": m.CodexHeadless("get going")}
	for name, run := range runs {
		if run.Wait() != 0 || !strings.Contains(run.Output(), "all finished") {
			t.Errorf("%s did not finish its script", name)
		}
		if got := m.ReadFile(filepath.Join(m.Project, name+".txt")); got != "edited\n" {
			t.Errorf("%s wrote %q", name, got)
		}
	}
	claude.Requests()[2].Expect("42==")
	codex.Requests()[2].Expect("42==")
}

func TestAModelErrorReachesTheTool(t *testing.T) {
	m := fleettest.NewMachine(t, "laptop")
	m.InstallCodex().Script("", fleettest.Fail(http.StatusBadRequest, `{"error":{"message":"no such model"}}`))
	if run := m.CodexHeadless("hello"); run.Wait() == 0 || !strings.Contains(run.Output(), "no such model") {
		t.Error("Codex did not report the error")
	}
}
