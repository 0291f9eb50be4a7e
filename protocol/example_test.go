package protocol_test

import (
	"fmt"
	"log"

	"github.com/fleetfs/fleet/protocol"
)

func ExampleMessage_Encode() {
	message := protocol.Message{
		ID: "9f3c1e2ab4d05e68", From: "orch", To: "api", Type: protocol.Task,
		Subject: "Add refunds", Created: "2027-01-02T06:40:42.076Z", Body: "Done = tests pass",
	}
	data, err := message.Encode()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%s", message.Name(), data)
	// Output:
	// 2027-01-02T06-40-42.076Z--orch--9f3c1e2ab4d05e68.md
	// ---
	// id: "9f3c1e2ab4d05e68"
	// from: orch
	// to: api
	// type: task
	// subject: "Add refunds"
	// reply_to: null
	// created: "2027-01-02T06:40:42.076Z"
	// ---
	// Done = tests pass
}

func ExampleParseCard() {
	card, err := protocol.ParseCard("007", []byte("role: 'tests'  # typed by hand\r\nstatus: busy\r\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(card.Name, card.Role, card.Status)
	// Output: 007 tests busy
}
