package ops_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/repos"
)

func TestAPlantedCardDirectsNoTask(t *testing.T) {
	t.Parallel()
	machine := nodetest.Paired(t, "shop", "laptop")[0]
	machine.Fleet("join", "--as", "api")
	machine.Must(os.WriteFile(machine.Path("shop/agents/api.yml"), []byte("machine: laptop\norchestrator: \"true\"\n"), 0o666))
	spawn := []string{"spawn", "refunds", "--as", "api", "--repo", "missing", "--prompt", "x"}
	machine.Refuses("a card is not signed", spawn...)

	machine.Fleet("join", "--as", "api", "--orchestrator")
	machine.Refuses("repo", spawn...) // which is checked after the role
}

func TestAddingARepositoryAgainKeepsItsOtherOptions(t *testing.T) {
	t.Parallel()
	machine, dir := nodetest.Started(t, "laptop"), t.TempDir()
	machine.Must(exec.Command("git", "init", "-q", "-b", "main", dir).Run())
	machine.Must(exec.Command("git", "-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false", "commit", "-q", "--allow-empty", "-m", "Start").Run())
	machine.Fleet("repo", "add", dir, "--name", "shop", "--setup", "make deps", "--unconfined")
	machine.Fleet("repo", "add", dir, "--base", "main")
	var listed []repos.Repo
	if machine.Must(machine.JSON(&listed, "repo", "list")); len(listed) != 1 || listed[0].Name != "shop" || listed[0].Setup != "make deps" {
		t.Errorf("%+v", listed)
	}
}
