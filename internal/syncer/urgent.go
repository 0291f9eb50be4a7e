package syncer

import "path/filepath"

// A round of pulls that has begun this many has a backlog.
const longRound = 16

// hurryUrgent moves the urgent files to the head of the round. It goes by size, so
// they could otherwise wait behind smaller ones for as long as the backlog lasts.
func (f *folder) hurryUrgent() {
	if f.Urgent == "" {
		return
	}
	snapshot, err := f.session.model.DBSnapshot(f.ID)
	if err != nil {
		return
	}
	urgent := View{snapshot: snapshot}.Needed(filepath.FromSlash(f.Urgent + "/"))
	snapshot.Release()
	for _, name := range urgent {
		f.session.model.BringToFront(f.ID, name)
	}
}
