package web

import (
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// converter has no parser for HTML, which therefore stays text.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600), util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800), util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
			),
		)),
		goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(links{}, 1))),
	)
})

// markdown draws what an agent or a person wrote.
func markdown(text string) template.HTML {
	var out strings.Builder
	if tooKnotty(text) || converter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(out.String())
}

// tooKnotty spots a text that would hold up a page: parsing takes time with the
// square of the marks in one paragraph, and a table has a cell for each row and column.
func tooKnotty(text string) bool {
	const mostWork = 4 << 20
	work := 0
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		marks := 0
		for _, mark := range "*_~[]<>`|-+.)\n" {
			marks += strings.Count(paragraph, string(mark))
		}
		work += marks * marks
	}
	return work > mostWork
}

// links draws a link only to the web, and an image as a link, so that nothing
// is fetched unasked. The address is always in sight, as a link's words may lie.
type links struct{}

func (links) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		registry.Register(kind, drawLink)
	}
}

func drawLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var address, label []byte
	switch link := node.(type) {
	case *ast.Link:
		address = link.Destination
	case *ast.Image:
		address = link.Destination
	case *ast.AutoLink:
		address, label = link.URL(source), link.Label(source)
	}
	escape := template.HTMLEscapeString
	target, safe := webAddress(string(address))
	var out string
	switch {
	case entering && safe:
		out = `<a href="` + escape(target.String()) + `" target="_blank" rel="noopener noreferrer">` + escape(string(label))
	case entering:
		out = escape(string(label))
	case safe && label == nil:
		out = ` <small>(` + escape(target.Host) + `)</small></a>`
	case safe:
		out = "</a>"
	case label == nil:
		out = " <small>(" + escape(string(address)) + ")</small>"
	}
	_, err := w.WriteString(out)
	return ast.WalkContinue, err
}

func webAddress(text string) (*url.URL, bool) {
	address, err := url.Parse(text)
	return address, err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && address.User == nil && !strings.Contains(text, `\`)
}
