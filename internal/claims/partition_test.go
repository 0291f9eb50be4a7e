package claims_test

import (
	"strings"
	"testing"

	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/testbin"
)

func TestNodesThatClaimedApartAgreeOnTheWinner(t *testing.T) {
	machines := nodetest.Paired(t, "shop", "laptop", "devbox")
	laptop, devbox := machines[0], machines[1]
	laptop.Fleet("join", "--as", "api")
	devbox.Fleet("join", "--as", "web")

	devbox.Kill()
	laptop.Fleet("claim", "--as", "api", "src/**")
	devbox.Fleet("claim", "--as", "web", "src/refund.go")
	var heard strings.Builder
	watch := devbox.Command("watch", "--as", "web", "--once", "--every", "50ms", "--timeout", "90")
	watch.Stdout = &heard
	devbox.Must(watch.Start())
	devbox.Start()

	if err := watch.Wait(); err != nil || !strings.Contains(heard.String(), "You lost your claim on src/refund.go to api") {
		t.Fatalf("the loser heard %q, %v", &heard, err)
	}
	for _, machine := range machines {
		testbin.Eventually(t, machine.Name+" has one claim, api's", func() bool {
			var claims []state.Claim
			machine.Must(machine.JSON(&claims, "claims"))
			return len(claims) == 1 && claims[0].Holder == "api" && claims[0].State == state.ClaimHeld
		})
	}

	laptop.Fleet("release", "--as", "api")
	devbox.AwaitOutput("no claims", "claims") // the lost one does not come back
}
