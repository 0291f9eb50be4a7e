package web

import (
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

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

// reason keeps the command that a task waits to run letter for letter.
func reason(task ops.Task) template.HTML {
	if task.State == state.Waiting {
		return template.HTML(template.HTMLEscapeString(task.Reason))
	}
	return prose(view.TaskReason(task))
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
