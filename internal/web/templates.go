package web

import (
	"embed"
	"fmt"
	"html/template"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": markdown, "diff": diff, "exact": exact, "icon": icon, "badge": badge, "pathEscape": url.PathEscape,
		"ago": ago, "until": until, "clock": clock, "dollars": dollars, "count": view.Count, "size": size, "percent": percent, "gist": gist,
		"usd":     func(amount float64) string { return dollars(int64(amount * 1e9)) },
		"short":   memory.Short,
		"list":    func(items ...any) []any { return items },
		"inc":     func(i int) int { return i + 1 },
		"join":    strings.Join,
		"amount":  view.Amount,
		"reason":  reason,
		"marks":   view.MemberMarks,
		"trigger": view.Trigger,
		"reach":   view.Reach,
		"device":  roster.Short,
		"memory":  memory.Name,
		"meter":   meter, "notice": notice, "prose": prose,
	}).ParseFS(templateFiles, "templates/*.html"))
})

// exact is for the text in a field, which must come back as it was. It spells as
// entities the characters that the rest of a page shows escaped.
func exact(text string) template.HTML {
	var out strings.Builder
	for _, r := range template.HTMLEscapeString(text) {
		if letter := string(r); view.Block(letter) == letter {
			out.WriteString(letter)
		} else {
			fmt.Fprintf(&out, "&#%d;", r)
		}
	}
	return template.HTML(out.String())
}

// meter turns amber, and then red, as an allowance runs out.
func meter(used, of int64) template.HTML {
	return template.HTML(fmt.Sprintf(`<meter max="100" low="70" high="90" optimum="0" value="%.0f"></meter>`, 100*float64(used)/float64(max(of, 1))))
}

func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) + `"/></svg>`)
}

// badge draws a state, of any type, in the colour of its meaning.
func badge(state any) template.HTML {
	word := fmt.Sprint(state)
	return template.HTML(`<span class="badge ` + tones[word] + `">` + template.HTMLEscapeString(word) + `</span>`)
}

var tones = func() map[string]string {
	byWord := map[string]string{}
	for tone, words := range map[string]string{
		"busy": "running,busy,checking,reviewing,doing,delivered,boarded,approved,seen,synced",
		"wait": "waiting,blocked,parked,held,paused,asked,installing,budget spent,missing,reached,outdated,contested,not acknowledged,unknown",
		"good": "done,landed,passed,approve,ready,active,online,succeeded,acknowledged,handled,answered,finished,decided",
		"bad":  "failed,rejected,block,killed,expired,refused,exited abnormally,model error,irreversible,urgent",
	} {
		for word := range strings.SplitSeq(words, ",") {
			byWord[word] = tone
		}
	}
	return byWord
}()

func timeOf(at any) time.Time {
	if stamp, ok := at.(protocol.Timestamp); ok {
		return stamp.Time()
	}
	moment, _ := at.(time.Time)
	return moment
}

// ago counts no seconds, so that a page which is left alone is right for a minute.
func ago(at any) template.HTML {
	then, words := timeOf(at), "just now"
	if then.IsZero() {
		return ""
	} else if time.Since(then) >= time.Minute {
		words = view.Age(then) + " ago"
	}
	return moment(then, words)
}

func until(at any) template.HTML {
	return moment(timeOf(at), "in "+view.Span(max(time.Until(timeOf(at)), time.Minute)))
}

func clock(at any) template.HTML {
	then, layout := timeOf(at).Local(), "15:04"
	if timeOf(at).IsZero() {
		return ""
	} else if time.Since(then).Abs() > 20*time.Hour {
		layout = "Jan 2 15:04"
	}
	return moment(then, then.Format(layout))
}

func moment(at time.Time, words string) template.HTML {
	return template.HTML(`<time title="` + at.Local().Format("Mon 2 Jan 2006, 15:04:05") + `">` + words + `</time>`)
}

// lasting spells a length of time in two units, or not at all if there is none.
func lasting(d time.Duration) string {
	switch {
	case d <= 0:
		return ""
	case d < time.Second:
		return "<1s"
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
}

func dollars(nanos int64) string {
	if 0 < nanos && nanos < 5e6 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", float64(nanos)/1e9)
}

func percent(value float64) string { return fmt.Sprintf("%.0f", value) }

func size(bytes int64) string {
	if bytes >= 1e6 {
		return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
	}
	return fmt.Sprintf("%d kB", (bytes+999)/1000)
}

// gist is the start of a text, on one line.
func gist(text string) string { return excerpt.Line(text, 160) }
