package ops

import (
	"cmp"
	"context"

	"github.com/fleetfs/fleet/internal/autostart"
	"github.com/fleetfs/fleet/internal/control"
)

// A Service is the node's entry with the system's service manager.
type Service struct {
	File      string `json:"file"`
	Installed bool   `json:"installed"`
}

// InstallService has the system start the node, now and after each reboot.
func (s *Session) InstallService(ctx context.Context) (Service, error) {
	h, err := control.FindHome()
	entry, entryErr := autostart.ForThisMachine()
	if err = cmp.Or(err, entryErr); err != nil {
		return Service{}, err
	}
	if err := h.Prepare(); err != nil {
		return Service{}, err
	}
	if err := entry.Install(ctx, s.Notify); err != nil {
		return Service{}, err
	}
	if entry.Supervises() { // then it must be the one that started the node
		if _, err := h.Down(ctx); err != nil {
			return Service{}, err
		}
		if err := entry.Start(ctx); err != nil {
			return Service{}, err
		}
		if err := h.AwaitRunning(ctx); err != nil {
			return Service{}, err
		}
	}
	_, err = s.Up(ctx, control.Options{})
	return Service{entry.File, true}, err
}

// UninstallService undoes InstallService, and stops the node if it was installed.
func UninstallService(ctx context.Context) (Service, error) {
	entry, err := autostart.ForThisMachine()
	if err != nil {
		return Service{}, err
	}
	removed, err := entry.Uninstall(ctx)
	if removed && err == nil {
		_, err = Down(ctx)
	}
	return Service{File: entry.File}, err
}
