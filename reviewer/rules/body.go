package rules

import (
	"sort"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/tiers"
)

// body is a file's masked text, without front matter.
type body struct {
	text   string
	tokens int
	// firstLine is the text's line in the file.
	firstLine int
	// id is the same for the same text, and original is the first body to have it.
	id       string
	original *body
	// missing says why there is no text, for a file that could not be loaded.
	missing string

	// Most reviews need none of these, so each is worked out on first use.
	lineStarts func() []int
	sections   func() []section
	words      func() []word
}

func newBody(lines []string, skip int, prose bool) *body {
	for skip < len(lines) && strings.TrimSpace(lines[skip]) == "" {
		skip++
	}
	b := &body{text: strings.TrimRight(strings.Join(lines[skip:], "\n"), " \t\n"), firstLine: skip + 1}
	b.id, b.tokens = tiers.Digest(b.text), model.EstimateTokens(b.text)
	b.lineStarts = sync.OnceValue(func() []int {
		var starts []int
		at := 0
		for line := range strings.Lines(b.text) {
			starts, at = append(starts, at), at+len(line)
		}
		return starts
	})
	b.sections = sync.OnceValue(func() []section { return sections(b, prose) })
	b.words = sync.OnceValue(func() []word { return words(b.text) })
	return b
}

// row counts lines from 0 in the text, and line from 1 in the file.
func (b *body) row(offset int) int  { return max(sort.SearchInts(b.lineStarts(), offset+1)-1, 0) }
func (b *body) line(offset int) int { return b.firstLine + b.row(offset) }

func (b *body) lastLine() int { return b.firstLine + strings.Count(b.text, "\n") }

// markdown knows no HTML blocks. Prompts are full of tags such as <rules>, and
// what stands between them is meant as Markdown.
var markdown = sync.OnceValue(func() parser.Parser {
	var blocks []util.PrioritizedValue
	for _, block := range parser.DefaultBlockParsers() {
		if block.Value != parser.NewHTMLBlockParser() {
			blocks = append(blocks, block)
		}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
})

// walk visits the text's Markdown nodes in order, but nothing within code.
func (b *body) walk(visit func(ast.Node)) {
	_ = ast.Walk(markdown().Parse(text.NewReader([]byte(b.text))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		visit(n)
		return ast.WalkContinue, nil
	}) // the walker returns no error
}
