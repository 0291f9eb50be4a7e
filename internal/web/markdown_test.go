package web

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

var (
	anyTag  = regexp.MustCompile(`<[^>]*>?`)
	safeTag = regexp.MustCompile(`^<(/?(p|br|hr|h[1-6]|ul|ol|li|blockquote|pre|code|em|strong|del|small|a|table|thead|tbody|tr|th|td)` +
		`|ol start="\d+"|t[hd] align="\w+"|code class="language-[^"]*"|a href="https?://[^"]*" target="_blank" rel="noopener noreferrer")>$`)
)

func FuzzWhatAgentsWrite(f *testing.F) {
	for _, seed := range []string{
		"<script>a</script>", "[a](javascript:b) ![c](http://d/e)", "[a](<http://b/\" onclick=\"c>)", "<JaVaScRiPt:a> <a@b.c> www.a.com",
		"```\"><b>\na\n```", "|a|\n|:-:|\n|<b>|", "[a][b]\n\n[b]: data:c", "[a](//b) [c](/d) [e](http:///f) [g](http://h@i)",
		"diff --git a/b b/b\n@@ -1 +1 @@\n-<b>\n+c\n", "2027-01-02 11:00:00 agent: a\n    b\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tag := range anyTag.FindAllString(string(markdown(text)), -1) {
			assert.Regexp(t, safeTag, tag)
		}
		for _, file := range filesIn(text) {
			assert.NotContains(t, diff(file.Hunks), "<b>")
		}
		for _, entry := range tasks.Entries(text, 0) {
			assert.Less(t, entry.Offset, int64(len(text)))
		}
	})
}

func TestALinkShowsWhereItLeads(t *testing.T) {
	assert.Contains(t, markdown("[your bank](https://example.com/login)"), `>your bank <small>(example.com)</small></a>`)
}

func TestACommandThatWaitsKeepsItsBackticks(t *testing.T) {
	var task ops.Task
	task.State, task.Reason = state.Waiting, "echo `id` <a"
	assert.EqualValues(t, "echo `id` &lt;a", reason(task))
	task.State = state.Failed
	assert.EqualValues(t, "echo <code>id</code> &lt;a", reason(task))
}

func TestAKnottyTextIsShownAsItIs(t *testing.T) {
	for _, knot := range []string{"[", "*a ", "[a](", "> ", "- ", "`a``", "|a", "~a "} {
		assert.True(t, strings.HasPrefix(string(markdown(strings.Repeat(knot, 30000))), "<pre>"), knot)
	}
	assert.Contains(t, markdown(strings.Repeat("A **long** report, with `code`.\n\n- And a list.\n\n", 2000)), "<strong>")
}
