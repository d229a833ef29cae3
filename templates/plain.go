package templates

import (
	"html"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Plain is Markdown that this package wrote, made easy to read in a terminal.
func Plain(md string) string {
	source := plainSource(md)
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	return Lines(strings.ReplaceAll(source.blocks(tree, "\n\n"), joiner, ""))
}

type plainSource []byte

func (s plainSource) blocks(parent ast.Node, between string) string {
	var parts []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		parts = append(parts, s.block(n))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), between)
}

func (s plainSource) block(n ast.Node) string {
	switch n := n.(type) {
	case *ast.HTMLBlock:
		return ""
	case *ast.FencedCodeBlock:
		code := strings.TrimSuffix(string(n.Lines().Value(s)), "\n")
		if string(n.Language(s)) == "suggestion" {
			return "Suggested change:\n" + code
		}
		return code
	case *ast.List:
		return s.blocks(n, "\n")
	case *ast.ListItem:
		return "- " + s.blocks(n, "\n")
	case *table.Table:
		var b strings.Builder
		columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
		_, _ = columns.Write([]byte(s.blocks(n, "\n"))) // a Builder never fails
		_ = columns.Flush()
		return b.String()
	case *table.TableHeader, *table.TableRow:
		row := s.blocks(n, "\t")
		return row + strings.Repeat("\t", n.ChildCount()-1-strings.Count(row, "\t")) // a short row would end its columns
	case *table.TableCell:
		words := s.inline(n)
		for _, icon := range cellIcons {
			words = strings.TrimPrefix(words, icon+" ") // terminals disagree on their width
		}
		return words
	}
	return s.inline(n)
}

func (s plainSource) inline(parent ast.Node) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			words := n.Value(s)
			if !n.IsRaw() {
				words = []byte(html.UnescapeString(string(util.UnescapePunctuations(words))))
			}
			if b.Write(words); n.SoftLineBreak() || n.HardLineBreak() {
				b.WriteByte('\n')
			}
		case *ast.CodeSpan:
			b.WriteString("`" + s.inline(n) + "`")
		case *ast.RawHTML:
			if string(n.Segments.Value(s)) == "<br>" {
				b.WriteString("\n  ")
			}
		default:
			b.WriteString(s.inline(n))
		}
	}
	return b.String()
}
