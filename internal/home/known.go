package home

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A Setting is one key of `fleet config`.
type Setting struct {
	Key     string
	Default string
	Help    string
	Secret  bool                     // `config list` hides the value
	Roams   bool                     // `config set --everywhere` may set it for all the owner's machines
	Check   func(value string) error // nil accepts any text
}

// WatchPoll is how often a watch looks for mail that no file event announced.
var WatchPoll = Setting{Key: "watch.every", Default: "5s", Roams: true, Help: "how often a watch looks for mail that no file event announced", Check: checkInterval}

// WakeLimit keeps agents from waking each other all night.
var WakeLimit = Setting{Key: "wake.limit", Default: "20", Roams: true, Help: "how many times in a row mail may wake an agent with no word from a person; 0 wakes no one", Check: checkCount}

// Known lists every setting.
func Known() []Setting {
	return []Setting{
		WatchPoll,
		SyncListen, SyncInternet, SyncthingAddress, SyncthingKey,
		ToolCommand, ConfineRead, ConfineWrite, ConfineHide, ConfineEnv,
		WakeLimit, GitHubAPI,
		TimeZone, MemoryFileCap, MemoryTopicCap, MemoryFleetCap, MemoryRefresh,
		LeadAuto, LeadTurns, LeadBundle, LeadLightModel, LeadQuiet, LeadAutoPilot, LeadVoice, LeadOffline, GateTimeout, NotifyDesktop, NotifyCommand, NotifyQuiet,
		FleetBudget, Prices, WebhookListen, ChatPeople, ChatAPI,
		MaxAgents, AgentRetry, AgentStall, SteerExpiry, ToolModels, ProfileTool, ProfileModel, ProfileEffort,
	}
}

// ParseDuration reads a time span as users type it: seconds (540) or a
// duration (9m).
func ParseDuration(text string) (time.Duration, error) {
	const longest = 100 * 365 * 24 * time.Hour
	span, err := time.ParseDuration(text)
	if seconds, notNumber := strconv.ParseFloat(text, 64); notNumber == nil && !math.IsNaN(seconds) {
		span, err = time.Duration(max(-1, min(seconds, longest.Seconds()))*float64(time.Second)), nil
	}
	if days, inDays := strings.CutSuffix(text, "d"); inDays {
		hours, notHours := time.ParseDuration(days + "h")
		span, err = min(hours, longest/24)*24, notHours
	}
	if err != nil || span < 0 {
		return 0, fmt.Errorf("%.60q is not a time span: use seconds (540) or a duration (9m)", text)
	}
	return span, nil
}

func checkInterval(value string) error {
	span, err := ParseDuration(value)
	if err == nil && span == 0 {
		return errors.New("the interval must be more than 0")
	}
	return err
}

func checkCount(value string) error {
	if count, err := strconv.Atoi(value); err != nil || count < 0 {
		return fmt.Errorf("%.60q is not a whole number of 0 or more", value)
	}
	return nil
}
