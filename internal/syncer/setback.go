package syncer

import (
	"encoding/json"
	"math"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/protocol"
)

// A crash may set the index back. A peer that has heard of entries which never
// reached our disk would keep them, and skip the ones that now get their numbers.
// It gives itself away by the number that it says it has reached, and only such
// a peer is sent the whole index, behind which new mail would have to wait.
type hearsay map[string]struct {
	// Credible is the highest number that the device can rightly have heard.
	Credible int64 `json:"credible"`
	// Stale is what it says for as long as it has not had the whole index.
	Stale int64 `json:"stale"`
}

// anyOther stands for each device that has not been met since the first doubt.
const anyOther = ""

// noteCrash must come before any new entry.
func (i *index) noteCrash() error {
	for _, folder := range i.ListFolders() {
		files, err := db.NewFileSet(folder, i.Lowlevel)
		if err != nil {
			return err
		}
		if err := i.doubt(folder, files.Sequence(protocol.LocalDeviceID)); err != nil {
			return err
		}
	}
	return nil
}

// doubt has the whole index sent, as it next connects, to each peer that is past a number.
func (i *index) doubt(folder string, credible int64) error {
	i.hearing.Lock()
	defer i.hearing.Unlock()
	heard := i.hearsay(folder)
	for device, said := range heard {
		said.Credible = min(said.Credible, credible)
		heard[device] = said
	}
	return i.saveHearsay(folder, heard)
}

// believes reports whether a device that has our index up to a number may go on from there.
func (i *index) believes(folder, device string, reached int64) bool {
	i.hearing.Lock()
	defer i.hearing.Unlock()
	heard := i.hearsay(folder)
	said, met := heard[device]
	if !met {
		said = heard[anyOther]
	}
	if said.Credible != math.MaxInt64 {
		if reached > said.Credible {
			said.Stale = reached
		}
		said.Credible = math.MaxInt64
		heard[device] = said
		_ = i.saveHearsay(folder, heard) // a failure stops the engine
	}
	return reached != said.Stale
}

func (i *index) hearsay(folder string) hearsay {
	heard := hearsay{anyOther: {Credible: math.MaxInt64}}
	data, _, _ := i.markers.Bytes("hearsay/" + folder)
	_ = json.Unmarshal(data, &heard) // there is none at first
	return heard
}

func (i *index) saveHearsay(folder string, heard hearsay) error {
	data, err := json.Marshal(heard)
	if err != nil {
		return err
	}
	return i.markers.PutBytes("hearsay/"+folder, data)
}
