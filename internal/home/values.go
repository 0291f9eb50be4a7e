package home

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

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

// Words splits a list as people type it: "a,b", "a, b" or "a b".
func Words(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// IsWord reports whether a text can name a tool, a model or the like, and cannot pass for an option.
func IsWord(text string) bool {
	const longest = 200
	return len(text) <= longest && !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' })
}

// parses makes a setting's check from what reads it.
func parses[T any](parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		_, err := parse(value)
		return err
	}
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

func checkBool(value string) error {
	if value != "true" && value != "false" {
		return fmt.Errorf("%.60q is neither true nor false", value)
	}
	return nil
}
