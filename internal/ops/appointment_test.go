package ops_test

import (
	"os"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
)

func TestAPlantedCardDirectsNoTask(t *testing.T) {
	machine := nodetest.Paired(t, "shop", "laptop")[0]
	machine.Fleet("join", "--as", "api")
	machine.Must(os.WriteFile(machine.Path("shop/agents/api.yml"), []byte("machine: laptop\norchestrator: \"true\"\n"), 0o666))
	spawn := []string{"spawn", "refunds", "--as", "api", "--repo", "missing", "--prompt", "x"}
	machine.Refuses("a card is not signed", spawn...)

	machine.Fleet("join", "--as", "api", "--orchestrator")
	machine.Refuses("repo", spawn...) // which is checked after the role
}
