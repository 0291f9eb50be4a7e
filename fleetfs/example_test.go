package fleetfs_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// One agent gives another a task, which it waits for, answers and marks done.
func Example() {
	dir := must(os.MkdirTemp("", "fleet"))
	defer os.RemoveAll(dir)
	fleet := must(fleetfs.Init(dir, nil))
	defer fleet.Close()
	orch := must(fleet.Join(fleetfs.JoinRequest{Name: "orch", Machine: "laptop", Orchestrator: true}))
	api := must(fleet.Join(fleetfs.JoinRequest{Name: "api", Machine: "devbox"}))

	must(orch.Send(fleetfs.Draft{To: []string{"api"}, Type: protocol.Task, Subject: "Add refunds"}))

	err := api.Watch("devbox").Run(context.Background(), func(_ *fleetfs.Agent, mail []fleetfs.Mail) (stop bool, err error) {
		task := mail[0]
		fmt.Println("api got:", task.Subject)
		must(api.Send(fleetfs.Draft{To: []string{task.From}, ReplyTo: task.ID, Subject: "Done"}))
		_, err = api.Done(task.ID)
		return true, err
	})
	if err != nil {
		log.Print(err)
	}

	unread, _ := orch.Inbox(fleetfs.Filter{})
	fmt.Println("orch got:", unread[0].Type, unread[0].Subject)
	// Output:
	// api got: Add refunds
	// orch got: reply Done
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
