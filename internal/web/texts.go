package web

import (
	"html/template"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// An utterance is one entry of a transcript.
type utterance struct {
	Offset    int64
	At        time.Time
	Who, Text string
}

// utterancesIn leaves out an entry whose start is not in the log, unless that is all there is.
func utterancesIn(log ops.Log) (all []utterance) {
	const indent = "    "
	for rest, offset := log.Text, log.Start; rest != ""; {
		end := 0
		for line := range strings.Lines(rest) {
			if end > 0 && !strings.HasPrefix(line, indent) {
				break
			}
			end += len(line)
		}
		entry := utterance{Offset: offset, Text: strings.ReplaceAll(strings.TrimSuffix(rest[:end], "\n"), "\n"+indent, "\n")}
		stamp := entry.Text[:min(len(entry.Text), len(time.DateTime))]
		at, err := time.Parse(time.DateTime, stamp)
		if err == nil {
			entry.At = at
			entry.Who, entry.Text, _ = strings.Cut(strings.TrimPrefix(entry.Text, stamp+" "), ": ")
		}
		if (err == nil || end == len(log.Text)) && entry.Text != "" {
			all = append(all, entry)
		}
		rest, offset = rest[end:], offset+int64(end)
	}
	return all
}

// A diffFile is one file's part of a patch.
type diffFile struct {
	Path           string
	Added, Removed int
	Hunks          string
}

func filesIn(patch string) (files []diffFile) {
	for _, part := range strings.Split("\n"+patch, "\ndiff --git ")[1:] {
		names, body, _ := strings.Cut(part, "\n")
		file := diffFile{Path: names, Hunks: body}
		if half := len(names) / 2; half > 2 && names[2:half] == names[half+3:] { // else it was renamed
			file.Path = names[2:half]
		}
		if head, hunks, found := strings.Cut(body, "\n@@"); found {
			if file.Hunks = "@@" + hunks; strings.Contains(head, "old mode") {
				file.Hunks = body
			}
			file.Added, file.Removed = strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
		}
		files = append(files, file)
	}
	return files
}

// diff colours the lines of a unified diff.
func diff(text string) template.HTML {
	var out strings.Builder
	for line := range strings.Lines(text) {
		tag := "span"
		switch line[0] {
		case '+':
			tag = "ins"
		case '-':
			tag = "del"
		case '@':
			tag = "i"
		}
		out.WriteString("<" + tag + ">" + template.HTMLEscapeString(line) + "</" + tag + ">")
	}
	return template.HTML(`<pre class="diff">` + out.String() + "</pre>")
}

var inBackticks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`([^`\n]+)`") })

// prose draws one of fleet's own messages, which put commands in backticks.
func prose(text string) template.HTML {
	return template.HTML(inBackticks().ReplaceAllString(template.HTMLEscapeString(text), "<code>$1</code>"))
}

// notice leaves out the commands that a button stands for, or that are too late to run.
// What was asked for, and what is remembered, stay letter for letter.
func notice(message *state.Message) template.HTML {
	text, asked := lead.Announced(message)
	if at := strings.LastIndex(text, " (undo: fleet memory undo "); at >= 0 && message.Topic == memory.ChatTopic {
		text = text[:at]
	}
	if asked || message.Topic == memory.ChatTopic {
		return template.HTML(template.HTMLEscapeString(text))
	}
	return prose(text)
}
