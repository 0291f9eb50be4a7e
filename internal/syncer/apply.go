package syncer

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/syncthing/syncthing/lib/config"
)

// applied is what Syncthing's configuration was last made from.
type applied struct {
	plan    Plan
	markers map[string]string // of the folders that run
}

func (s *session) apply(plan Plan) {
	if isMissing(filepath.Join(s.Index, "CURRENT")) {
		s.fail(errors.New("the index was deleted"))
	}
	if s.ctx.Err() != nil {
		return
	}
	markers := map[string]string{}
	var strange []Folder
	for _, folder := range plan.Folders {
		marker, starting := s.index.marker(folder.ID), s.applied.markers[folder.ID] == ""
		if !s.index.describes(folder) || starting && !s.index.resume(s.ctx, folder) {
			strange = append(strange, folder)
		} else {
			markers[folder.ID] = marker
		}
	}
	for _, folder := range strange {
		_, ran := s.config.Folder(folder.ID)
		if ran {
			s.configure(applied{s.applied.plan, without(s.applied.markers, folder.ID)})
		}
		s.Log.Info("indexing a folder that is new, or not the copy that was indexed; it is merged with the others", "path", folder.Path)
		marker, lost := newMarker(), s.index.marker(folder.ID) == ""
		err := s.index.reset(folder.ID, marker)
		if len(markersIn(folder.Path)) > 0 { // it has been synced before
			s.index.survey(s.ctx, folder, lost)
		}
		if err := errors.Join(err, plantMarker(folder.Path, marker, s.Lock), s.index.writeStamp(folder, time.Unix(firstStamp, 0))); err != nil {
			s.broken.Store(folder.ID, err)
			continue
		}
		s.broken.Delete(folder.ID)
		markers[folder.ID] = marker
		if ran {
			s.hangUp(folder.Devices, errors.New("a folder is being indexed anew")) // only a new connection compares whole indexes
		}
	}
	s.configure(applied{plan, markers})
}

func without(markers map[string]string, id string) map[string]string {
	rest := maps.Clone(markers)
	delete(rest, id)
	return rest
}

// configure hands a plan to Syncthing, and watches exactly the folders that run.
func (s *session) configure(next applied) {
	if s.ctx.Err() != nil || reflect.DeepEqual(next, s.applied) {
		return
	}
	// Watch before Syncthing's first scan, so that no change falls between.
	var started []*folder
	for _, planned := range next.plan.Folders {
		running := s.folder(planned.ID)
		if running != nil && (running.marker != next.markers[planned.ID] || running.Path != planned.Path) {
			running.stop()
			running = nil
		}
		if running == nil && next.markers[planned.ID] != "" {
			started = append(started, s.armFolder(planned, next.markers[planned.ID]))
		}
	}
	for id := range s.applied.markers {
		if running := s.folder(id); running != nil && next.markers[id] == "" {
			running.stop()
		}
	}

	// Discovery announces the listeners as it starts, and then not for 30 s.
	if next.plan.Discover && (!s.applied.plan.Discover || next.plan.Listen != s.applied.plan.Listen) {
		s.modify(func(c *config.Configuration) { Plan{Listen: next.plan.Listen}.configureOptions(&c.Options) })
	}
	s.modify(func(c *config.Configuration) { next.plan.configure(c, s.Identity.id(), next.markers) })
	s.applied = next
	close(*s.reconfigured.Swap(new(make(chan struct{}))))
	s.discovery.findStock(next.plan.Discover && next.plan.hasStockPeer())
	for _, f := range started {
		s.services.Go(f.run)
	}
	s.Host.Changed("")
}

func (s *session) modify(change config.ModifyFunction) {
	s.configuring.Lock()
	defer s.configuring.Unlock()
	waiter, err := s.config.Modify(change)
	waiter.Wait()
	if err != nil {
		s.fail(fmt.Errorf("configuring Syncthing: %w", err))
	}
}

func (s *session) hangUp(devices []string, reason error) {
	for _, link := range s.allLinks() {
		if slices.Contains(devices, link.DeviceID().String()) {
			link.HangUp(reason)
		}
	}
}
