package mesh_test

import (
	"os"
	"testing"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/nodetest"
	"github.com/fleetfs/fleet/internal/stocksync"
	"github.com/fleetfs/fleet/internal/testbin"
)

func withEachStock(t *testing.T, test func(t *testing.T, stock *stocksync.Syncthing)) {
	for _, binary := range []string{"$FLEET_TEST_SYNCTHING1", "$FLEET_TEST_SYNCTHING2"} {
		t.Run(binary[1:], func(t *testing.T) {
			t.Parallel()
			stock, err := stocksync.Start(t.Context(), testbin.Need(t, binary), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			defer stock.Stop()
			test(t, stock)
		})
	}
}

func TestMailCrossesAStockSyncthingBothWays(t *testing.T) {
	t.Parallel()
	withEachStock(t, func(t *testing.T, stock *stocksync.Syncthing) {
		node, plain := nodetest.Started(t, "node"), nodetest.New(t, "plain")
		node.Fleet("init", "shop")
		node.Fleet("init", "private")
		plain.Fleet("init", "shop")
		node.Refuses("not a device id", "machines", "add", "ABC", "--fleet", "shop")
		var added control.Added
		node.Must(node.JSON(&added, "machines", "add", " "+stock.Device+"\n", "--fleet", "shop", "--name", "plain"))
		host := stocksync.Peer{Device: added.HostDevice, Address: added.HostAddresses[0]}
		node.Must(stock.Share(t.Context(), stocksync.Folder{ID: added.FolderID, Path: plain.Path("shop"), Tuned: true}, host))
		node.Must(stock.Share(t.Context(), stocksync.Folder{ID: "fleet-private", Path: plain.Path("stolen")}, host))
		join(node, plain)

		var ids []string
		for range 20 { // faster than Syncthing's own sender goes
			ids = append(ids, send(node, plain, "there"))
		}
		node.AwaitOutput("plain (synced)", "sent", "--as", "node", "--fleet", "shop", "--limit", "1")
		for _, id := range ids {
			receive(plain, id)
		}
		receive(node, send(plain, node, "back"))
		node.Must(stock.Scan(t.Context())) // its watcher holds deletions back
		awaitSame(t, node, plain)
		testbin.Contains(t, node.Fleet("machines"), "stock: shop")
		if has(plain, "stolen/PROTOCOL.md") {
			t.Error("it got a fleet that it was not given")
		}
		node.Fleet("machines", "remove", "plain")
		node.AwaitOnline("plain", false)
	})
}

func TestARootOfTheUsersOwnSyncthingIsLeftToIt(t *testing.T) {
	t.Parallel()
	withEachStock(t, func(t *testing.T, stock *stocksync.Syncthing) {
		desk, laptop := nodetest.New(t, "desk"), nodetest.Started(t, "laptop")
		desk.Must(os.MkdirAll(desk.Root, 0o755))
		desk.Must(stock.Share(t.Context(), stocksync.Folder{ID: "mine", Path: desk.Root, Unwatched: true}))
		testbin.Eventually(t, "the folder has its marker", func() bool { return has(desk, ".stfolder") })
		desk.Fleet("init", "shop")
		laptop.Fleet("init", "other")

		desk.Must(desk.Start().Invite(laptop.Machine))
		if names(laptop) != "desk laptop" || has(desk, "shop/.stfolder") || has(desk, "other") || has(laptop, "shop") {
			t.Fatal("the machines must trust each other, and sync nothing in that root")
		}
		testbin.Eventually(t, "nothing waits for the desk", func() bool { return pending(laptop, 1) == 0 })
		desk.Refuses("another Syncthing", "invite", "--guest")
		desk.AwaitOutput("fleet config set syncthing.address", "doctor")
		desk.Fleet("config", "set", "syncthing.address", stock.GUI)
		desk.Fleet("config", "set", "syncthing.key", "wrong")
		desk.AwaitOutput("refuses the API key", "doctor")
		desk.Fleet("config", "set", "syncthing.key", stock.APIKey)
		desk.AwaitOutput("fsWatcherDelayS to 1", "doctor")

		for _, path := range []string{"shop/context/desk--one.md", "shop/context/desk--two.md"} {
			write(desk, path, "text")
			testbin.Eventually(t, "it has scanned "+path, func() bool { return stock.Get(t.Context(), "/rest/db/file?folder=mine&file="+path, nil) == nil })
		}
		testbin.Contains(t, desk.Fleet("doctor", "--fix"), "fixed")
		testbin.Contains(t, desk.Fleet("doctor"), "no problems found")
		for _, c := range [][2]string{{`{"ignoreDelete": true}`, "ignores deletions"}, {`{"type": "receiveonly"}`, "only one way"}, {`{"paused": true}`, "has paused it"}} {
			desk.Must(stock.Patch(t.Context(), "/rest/config/folders/mine", c[0]))
			desk.AwaitOutput(c[1], "doctor")
		}
	})
}
