package home

// The settings of supervised agents.
var (
	MaxAgents = Setting{
		Key:   "agents.max",
		Help:  "how many agents run here at once (default: 2 for each core, at most 1 for each 2 GiB; `fleet machines` shows it)",
		Check: checkCount,
	}
	AgentRetry = Setting{
		Key:     "agents.retry",
		Default: "2s",
		Roams:   true,
		Help:    "the pause before a run that was cut off resumes; each later one is 4 times longer",
		Check:   checkInterval,
	}
	AgentStall = Setting{
		Key:     "agents.stall",
		Default: "30m",
		Roams:   true,
		Help:    "how long a turn, or a set-up command, may show no sign of life",
		Check:   checkInterval,
	}
	SteerExpiry = Setting{
		Key:     "steer.expiry",
		Default: "1h",
		Roams:   true,
		Help:    "how long a steer waits to be delivered",
		Check:   checkInterval,
	}
	ToolModels = Setting{
		Key:   "tools." + wildcard + ".models",
		Roams: true,
		Help:  "models that the tool takes but does not list, separated by commas",
	}

	ProfileTool = Setting{
		Key:   "profiles." + wildcard + ".tool",
		Roams: true,
		Help:  "the tool of `spawn --profile NAME`; the profile named default applies when none is given",
	}
	ProfileModel  = Setting{Key: "profiles." + wildcard + ".model", Roams: true, Help: "the profile's model"}
	ProfileEffort = Setting{
		Key:   "profiles." + wildcard + ".effort",
		Roams: true,
		Help:  "the profile's reasoning effort",
	}
)
