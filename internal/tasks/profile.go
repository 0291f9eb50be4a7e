package tasks

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/suggest"
)

// DefaultProfile is the profile of a job that names none.
const DefaultProfile = "default"

// Profile returns the settings profiles.NAME.tool, .model and .effort. Those of
// the default profile may all be empty, which leaves the choice to the host.
func Profile(name string) (state.Profile, error) {
	settings, err := home.Load()
	if err != nil {
		return state.Profile{}, err
	}
	name = cmp.Or(name, DefaultProfile)
	profile := state.Profile{
		Tool: ToolName(settings.Get(home.ProfileTool.For(name))), Model: settings.Get(home.ProfileModel.For(name)),
		Effort: settings.Get(home.ProfileEffort.For(name)),
	}
	if profile != (state.Profile{}) || name == DefaultProfile {
		return profile, nil
	}
	return profile, fmt.Errorf("no profile %.60q (make one with `fleet config set profiles.NAME.tool TOOL`): %s",
		name, suggest.Among(name, ProfileNames(settings)))
}

// ToolName lets Claude Code go by the name of its command.
func ToolName(typed string) string {
	if typed == "claude" {
		return "claude-code"
	}
	return typed
}

// ProfileNames lists the profiles that the settings name.
func ProfileNames(settings home.Settings) []string {
	names := slices.Concat([]string{DefaultProfile}, settings.Names(home.ProfileTool), settings.Names(home.ProfileModel), settings.Names(home.ProfileEffort))
	slices.Sort(names)
	return slices.Compact(names)
}

// checkProfile keeps a word from passing for an option of the tool.
func checkProfile(profile state.Profile) error {
	for _, word := range []string{profile.Tool, profile.Model, profile.Effort} {
		if !home.IsWord(word) {
			return fmt.Errorf("%.60q cannot name a tool, a model or an effort", word)
		}
	}
	return nil
}
