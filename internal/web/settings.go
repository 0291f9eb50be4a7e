package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/ops"
)

// The page changes only these, and profiles and budgets. None names a program or
// widens a sandbox.
var (
	turnSettings   = []home.Setting{home.LeadAuto, home.LeadTurns, home.LeadBundle, home.LeadQuiet, home.LeadAutoPilot, home.LeadLightModel, home.LeadVoice}
	memorySettings = []home.Setting{home.MemoryFileCap, home.MemoryTopicCap, home.MemoryFleetCap, home.MemoryRefresh}
)

func valuesOf(settings []home.Setting) (values []ops.SettingValue, err error) {
	for _, setting := range settings {
		value, err := ops.GetSetting(setting.Key)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func turnsPage(*visit) ([]ops.SettingValue, error) { return valuesOf(turnSettings) }

// setSettings changes those that the person changed, and none if any is wrong.
func (a *act) setSettings() error {
	changes := map[string]string{}
	for _, setting := range slices.Concat(turnSettings, memorySettings) {
		if value := a.word(setting.Key); a.request.PostForm.Has(setting.Key) && value != a.word("was "+setting.Key) {
			changes[setting.Key] = value
		}
	}
	return a.store(changes)
}

func (a *act) store(changes map[string]string) error {
	a.say("Saved, for all your machines")
	return a.SetAllEverywhere(a.ctx, changes)
}

type profilesData struct {
	Profiles []ops.Profile
	Offers   offers
}

func profilesPage(v *visit) (d profilesData, err error) {
	if d.Profiles, err = ops.Profiles(); err != nil {
		return d, err
	}
	d.Profiles = append(d.Profiles, ops.Profile{}) // a blank one, to fill in
	d.Offers, err = v.offers()
	return d, err
}

func (a *act) setProfile() error {
	name, changes := a.word("name"), map[string]string{}
	if _, err := home.Lookup(home.ProfileTool.For(name).Key); err != nil {
		return errors.New("name the profile, with lower-case letters, digits, - and _")
	}
	for field, setting := range map[string]home.Setting{"tool": home.ProfileTool, "model": home.ProfileModel, "effort": home.ProfileEffort} {
		if changes[setting.For(name).Key] = a.word(field); a.on("drop") {
			changes[setting.For(name).Key] = ""
		}
	}
	return a.store(changes)
}

type memoryData struct {
	Files   []memory.File
	Chosen  ops.MemoryInput
	Draft   ops.Draft
	Caps    []ops.SettingValue
	Changes []memory.Change
	Pager   pager
}

func memoryPage(v *visit) (d memoryData, err error) {
	d.Chosen = ops.MemoryInput{Own: v.Query.Has("own"), Topic: strings.TrimSuffix(strings.TrimSpace(v.Query.Get("topic")), ".md")}
	files, filesErr := v.Memory(ops.MemoryInput{})
	for _, always := range []memory.File{{Own: true}, {}, {Own: d.Chosen.Own, Topic: d.Chosen.Topic}} {
		if !slices.ContainsFunc(files, func(f memory.File) bool { return f.Own == always.Own && f.Topic == always.Topic }) {
			files = append(files, always)
		}
	}
	slices.SortStableFunc(files, func(a, b memory.File) int { return cmp.Compare(a.Topic, b.Topic) })
	draft, draftErr := v.DraftMemory(v.ctx, d.Chosen)
	const shown = 20
	changes, more, changesErr := v.MemoryHistory(v.from() + shown + 1)
	slices.Reverse(changes)
	d.Files, d.Draft = files, draft
	if d.Changes, d.Pager = paged(v, changes, shown); more {
		d.Pager.Of = 0
	}
	d.Caps, err = valuesOf(memorySettings)
	return d, cmp.Or(filesErr, draftErr, changesErr, err)
}

func (a *act) setMemory() error {
	changes, err := a.SetMemory(a.ctx, ops.SetMemoryInput{MemoryInput: ops.MemoryInput{Own: a.on("own"), Topic: a.field("topic")}, Draft: a.draft(), Key: a.key})
	a.say("Saved: %s", cmp.Or(memory.Tally(changes), "nothing changed"))
	return err
}
