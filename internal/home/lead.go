package home

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// The settings of the lead. The machine that it runs on reads them.
var (
	LeadAuto = Setting{
		Key:     "lead.auto",
		Default: "true",
		Roams:   true,
		Help:    "wake the lead for its agents' results, and not only for your messages",
		Check:   checkBool,
	}
	LeadTurns = Setting{
		Key:     "lead.turns",
		Default: "10",
		Roams:   true,
		Help:    "how many turns in a row the lead may take with no word from you and no change landing; 1 to 50",
		Check:   checkTurns,
	}
	LeadBundle = Setting{
		Key:     "lead.bundle",
		Default: "60s",
		Roams:   true,
		Help:    "how long a routine report waits for others, while other agents run; 0 to 300 seconds",
		Check:   checkBundle,
	}
	LeadLightModel = Setting{
		Key:   "lead.light-model",
		Roams: true,
		Help:  "the model for turns that have only routine reports",
		Check: checkWord,
	}
	LeadQuiet = Setting{
		Key:     "lead.quiet-completions",
		Default: "false",
		Roams:   true,
		Help:    "good news wakes the lead only once no other agent is running",
		Check:   checkBool,
	}
	LeadAutoPilot = Setting{
		Key:     "lead.auto-pilot",
		Default: "false",
		Roams:   true,
		Help:    "answer a worker's question with its own recommendation, and have its plan reviewed by another agent",
		Check:   checkBool,
	}
	LeadVoice   = Setting{Key: "lead.voice", Roams: true, Help: "how the lead should sound, in your own words"}
	LeadOffline = Setting{
		Key:     "lead.offline",
		Default: "30m",
		Roams:   true,
		Help:    "how long a machine with the lead's work is out of reach before the lead is told",
		Check:   checkInterval,
	}
	GateTimeout = Setting{
		Key:     "gate.timeout",
		Default: "1h",
		Roams:   true,
		Help:    "how long a gated command, or an order's check, may run",
		Check:   checkInterval,
	}
)

// The settings of notifications. The command does not roam: it runs on this machine.
var (
	NotifyDesktop = Setting{
		Key:     "notify.desktop",
		Default: "true",
		Roams:   true,
		Help:    "show a desktop notification when something waits on you",
		Check:   checkBool,
	}
	NotifyCommand = Setting{
		Key:    "notify.command",
		Secret: true,
		Help:   "a shell command to run instead, with $FLEET_TITLE and $FLEET_TEXT set and the text on its input",
	}
	NotifyQuiet = Setting{
		Key:   "notify.quiet",
		Roams: true,
		Help:  "hours in which notifications are held back, such as 22:00-08:00",
		Check: parses(ParseHours),
	}
)

func checkTurns(value string) error {
	if turns, err := strconv.Atoi(value); err != nil || turns < 1 || turns > 50 {
		return errors.New("use a whole number from 1 to 50")
	}
	return nil
}

func checkBundle(value string) error {
	span, err := ParseDuration(value)
	if err == nil && span > 300*time.Second {
		return errors.New("use 0 to 300 seconds")
	}
	return err
}

func checkWord(value string) error {
	if !IsWord(value) {
		return fmt.Errorf("%.60q cannot name a model", value)
	}
	return nil
}
