package setup

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlDoc is the text of a valid TOML file. It is edited by cutting and
// inserting, as no TOML library writes a file back as it found it.
type tomlDoc string

// A span is a range of bytes in a tomlDoc.
type span struct{ start, end int }

// A statement is a table's header or a key with its value, in whole lines.
type statement struct {
	span
	header bool
	key    string // in full, from the top of the file
	keyEnd int
	// texts are its value if that is a string, or the strings in it if a list.
	texts []tomlText
}

type tomlText struct {
	span
	value string
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func (d tomlDoc) statements() (all []statement) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(d))
	var table []string
	endLast := func(next int) {
		if last := len(all) - 1; last >= 0 && all[last].end == 0 {
			all[last].end = d.lineEnd(len(strings.TrimRight(string(d[:next]), " \t\r\n")))
		}
	}
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			endLast(spanOf(node).start)
			continue
		}
		s := statement{header: node.Kind != unstable.KeyValue}
		var key []string
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			s.keyEnd = spanOf(parts.Node()).end
		}
		if s.header {
			table, key = key, nil
		} else {
			s.texts = textsOf(node.Value())
		}
		s.key = strings.Join(slices.Concat(table, key), ".")
		s.start = strings.LastIndexByte(string(d[:s.keyEnd]), '\n') + 1
		endLast(s.start)
		all = append(all, s)
	}
	endLast(len(d))
	return all
}

func textsOf(value *unstable.Node) (texts []tomlText) {
	if value.Kind == unstable.String {
		return []tomlText{{spanOf(value), string(value.Data)}}
	}
	for items := value.Children(); value.Kind == unstable.Array && items.Next(); {
		texts = append(texts, textsOf(items.Node())...)
	}
	return texts
}

// find returns the statement with a key, and whether there is one.
func (d tomlDoc) find(key string) (statement, bool) {
	all := d.statements()
	if i := slices.IndexFunc(all, func(s statement) bool { return s.key == key }); i >= 0 {
		return all[i], true
	}
	return statement{}, false
}

// under returns a table's header, and every statement within it.
func (d tomlDoc) under(table string) []statement {
	return slices.DeleteFunc(d.statements(), func(s statement) bool { return s.key != table && !strings.HasPrefix(s.key, table+".") })
}

func (d tomlDoc) lineEnd(offset int) int {
	if i := strings.IndexByte(string(d[offset:]), '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(d)
}

func (d tomlDoc) replace(s span, text string) tomlDoc {
	return d[:s.start] + tomlDoc(strings.ReplaceAll(text, "\n", newlineOf(string(d)))) + d[s.end:]
}

// addLines inserts whole lines at the end of a line.
func (d tomlDoc) addLines(offset int, lines string) tomlDoc {
	if offset == 0 {
		lines = strings.TrimPrefix(lines, "\n")
	} else if d[offset-1] != '\n' {
		lines = "\n" + lines
	}
	return d.replace(span{offset, offset}, lines)
}

// cut removes a statement, and a header's blank line with it.
func (d tomlDoc) cut(s statement) tomlDoc {
	if newline := newlineOf(string(d)); s.header && strings.HasSuffix(string(d[:s.start]), newline+newline) {
		s.start -= len(newline)
	}
	return d.replace(s.span, "")
}

// quoted spells a string for TOML, whose escapes include JSON's.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}
