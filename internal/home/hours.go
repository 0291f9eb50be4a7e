package home

import (
	"fmt"
	"strings"
	"time"
)

// Hours are a stretch of each day, in minutes after midnight. They may span it.
type Hours struct{ From, To int }

// ParseHours reads HH:MM-HH:MM. No text is no hours.
func ParseHours(text string) (Hours, error) {
	if text == "" {
		return Hours{}, nil
	}
	first, second, _ := strings.Cut(text, "-")
	from, fromErr := time.Parse("15:04", strings.TrimSpace(first))
	to, toErr := time.Parse("15:04", strings.TrimSpace(second))
	if fromErr != nil || toErr != nil || from.Equal(to) {
		return Hours{}, fmt.Errorf("%.60q is not a stretch of the day, such as 22:00-08:00", text)
	}
	return Hours{minuteOf(from), minuteOf(to)}, nil
}

// Hold reports whether a moment is within the hours, on its own zone's clock.
func (h Hours) Hold(at time.Time) bool {
	const day = 24 * 60
	return (minuteOf(at)-h.From+day)%day < (h.To-h.From+day)%day
}

func minuteOf(at time.Time) int { return 60*at.Hour() + at.Minute() }
