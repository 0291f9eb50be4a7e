package home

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
var WatchPoll = Setting{
	Key:     "watch.every",
	Default: "5s",
	Roams:   true,
	Help:    "how often a watch looks for mail that no file event announced",
	Check:   checkInterval,
}

// WakeLimit keeps agents from waking each other all night.
var WakeLimit = Setting{
	Key:     "wake.limit",
	Default: "20",
	Roams:   true,
	Help:    "how many times in a row mail may wake an agent with no word from a person; 0 wakes no one",
	Check:   checkCount,
}

// Known lists every setting.
func Known() []Setting {
	return []Setting{
		WatchPoll,
		SyncListen, SyncInternet, SyncthingAddress, SyncthingKey,
		ToolCommand, ConfineRead, ConfineWrite, ConfineHide, ConfineEnv,
		WakeLimit, GitHubAPI,
		TimeZone, MemoryFileCap, MemoryTopicCap, MemoryFleetCap, MemoryRefresh,
		LeadAuto, LeadTurns, LeadBundle, LeadLightModel, LeadQuiet, LeadAutoPilot, LeadVoice, LeadOffline,
		GateTimeout, NotifyDesktop, NotifyCommand, NotifyQuiet,
		FleetBudget, Prices, WebhookListen, ChatPeople, ChatAPI,
		MaxAgents, AgentRetry, AgentStall, SteerExpiry, ToolModels, ProfileTool, ProfileModel, ProfileEffort,
	}
}
