package fleetfs_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

func TestNoCardUpdateIsLost(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var updaters sync.WaitGroup
	for range 8 {
		updaters.Go(func() {
			agent := must(r.Agent("rx"))
			for range 10 {
				must(agent.UpdateCard(func(card *protocol.Card) {
					count, _ := strconv.Atoi(card.Task)
					card.Task, card.LastSeen = strconv.Itoa(count+1), "2001-01-01T00:00:00.000Z"
				}))
				must(0, agent.CheckIn()) // which rewrites the card, as it is stale
			}
		})
	}
	updaters.Wait()
	if card := must(r.Card("rx")); card.Task != "80" {
		t.Errorf("%s of 80 updates survived", card.Task)
	}
}

func TestRacingRetriesSendOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var senders sync.WaitGroup
	for range 10 {
		senders.Go(func() { must(must(r.Agent("tx")).Send(fleetfs.Draft{To: []string{"rx"}, Subject: "once", Key: "k"})) })
	}
	senders.Wait()
	if unread := r.Unread("rx"); len(unread) != 1 {
		t.Errorf("unread: %v", unread)
	}
}

func TestOneProcessSendsInOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for i := range 50 {
		must(r.tx.Send(fleetfs.Draft{To: []string{"rx"}, Subject: fmt.Sprint(i)}))
	}
	unread, _ := r.rx.Inbox(fleetfs.Filter{})
	for i := range 50 {
		if unread[i].Subject != fmt.Sprint(i) {
			t.Fatalf("message %d is %s", i, unread[i].Subject)
		}
	}
}
