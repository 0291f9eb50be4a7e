package home

import (
	"fmt"
	"strconv"

	"github.com/fleetfs/fleet/internal/schedule"
)

// The settings of memory.
var (
	TimeZone = Setting{
		Key:   "timezone",
		Roams: true,
		Help:  "your time zone, such as Europe/Berlin, if it is not this machine's",
		Check: parses(schedule.Zone),
	}
	MemoryFileCap = Setting{
		Key:     "memory.cap.file",
		Default: "16000",
		Roams:   true,
		Help:    "the most characters in your own memory, and in a fleet's MEMORY.md",
		Check:   checkFileCap,
	}
	MemoryTopicCap = Setting{
		Key:     "memory.cap.topic",
		Default: "32000",
		Roams:   true,
		Help:    "the most characters in one topic of a fleet's memory",
		Check:   checkFileCap,
	}
	MemoryFleetCap = Setting{
		Key:     "memory.cap.fleet",
		Default: "128000",
		Roams:   true,
		Help:    "the most characters in all of a fleet's memory",
		Check:   checkCount,
	}
	MemoryRefresh = Setting{
		Key:     "memory.refresh",
		Default: "04:00",
		Roams:   true,
		Help:    "the time of day at which memory is refreshed from the chat, or off",
		Check:   checkRefresh,
	}
)

func checkFileCap(value string) error {
	const most = 200_000
	if count, err := strconv.Atoi(value); err != nil || count < 0 || count > most {
		return fmt.Errorf("%.60q is not a whole number from 0 to %d", value, most)
	}
	return nil
}

func checkRefresh(value string) (err error) {
	if value != "off" {
		_, err = schedule.Daily(value, "UTC")
	}
	return err
}
