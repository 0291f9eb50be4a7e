package mcp

import "github.com/fleetfs/fleet/internal/view"

// addTrain offers the merge train to whoever directs tasks. No tool can skip a
// review or a check, and those that ask for something check the role again.
func (s *server) addTrain() {
	add(s, "train", quick(call.Train), view.Train)
	add(s, "train_log", quick(call.TrainLog), view.TrainLog)
	add(s, "train_add", slow(call.TrainAdd), view.Changes)
	add(s, "train_hold", slow(call.TrainHold), view.Changes)
	add(s, "train_release", slow(call.TrainRelease), view.Changes)
	add(s, "train_drop", slow(call.TrainDrop), view.Changes)
}
