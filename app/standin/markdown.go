package standin

import (
	"bytes"
	"fmt"
	"html"
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// markdown renders text as GitHub renders a comment. replaced holds the lines that a suggestion
// block would replace, and is nil where there can be none.
func markdown(text string, replaced []string) template.HTML {
	r := &commentRenderer{replaced: replaced}
	engine := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(goldhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(r, 1))),
	)
	var out bytes.Buffer
	if err := engine.Convert([]byte(text), &out); err != nil {
		return template.HTML(html.EscapeString(text))
	}
	return template.HTML(out.String() + strings.Repeat("</details>", r.openDetails))
}

// commentRenderer takes over where goldmark would drop too much, or make the browser fetch something.
type commentRenderer struct {
	replaced    []string
	openDetails int
}

func (r *commentRenderer) RegisterFuncs(funcs renderer.NodeRendererFuncRegisterer) {
	add := func(kind ast.NodeKind, render func(source []byte, node ast.Node) string) {
		funcs.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			if !entering {
				return ast.WalkContinue, nil
			}
			_, err := w.WriteString(render(source, node))
			return ast.WalkSkipChildren, err
		})
	}
	add(ast.KindRawHTML, func(source []byte, node ast.Node) string {
		return r.sanitise(string(node.(*ast.RawHTML).Segments.Value(source)))
	})
	add(ast.KindHTMLBlock, func(source []byte, node ast.Node) string {
		raw := string(node.Lines().Value(source))
		if block := node.(*ast.HTMLBlock); block.HasClosure() {
			raw += string(block.ClosureLine.Value(source))
		}
		return r.sanitise(raw)
	})
	add(ast.KindImage, func(_ []byte, node ast.Node) string {
		return "<code>image: " + html.EscapeString(string(node.(*ast.Image).Destination)) + "</code>"
	})
	add(ast.KindFencedCodeBlock, func(source []byte, node ast.Node) string {
		code := string(node.Lines().Value(source))
		if r.replaced != nil && string(node.(*ast.FencedCodeBlock).Language(source)) == "suggestion" {
			return r.suggestion(code)
		}
		return "<pre><code>" + html.EscapeString(code) + "</code></pre>\n"
	})
}

func (r *commentRenderer) suggestion(code string) string {
	var out strings.Builder
	out.WriteString(`<div class="suggestion"><header>Suggested change</header><table class="code">`)
	row := func(class, op, text string) {
		fmt.Fprintf(&out, `<tr class="%s"><td>%s%s</td></tr>`, class, op, html.EscapeString(strings.TrimRight(text, "\r\n")))
	}
	for _, line := range r.replaced {
		row("del", "-", line)
	}
	for line := range strings.Lines(code) {
		row("add", "+", line)
	}
	return out.String() + "</table></div>\n"
}

// markup matches a comment, an allowed tag, which can have no attribute but "open", or any other "<".
var markup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<!--.*?(?:-->|$)|<details open>|<br ?/?>|</?(?:details|summary|sub|sup|b|i|em|strong|code|kbd)>|<`)
})

// sanitise keeps details balanced, so that one comment cannot fold away the rest of the page.
func (r *commentRenderer) sanitise(raw string) string {
	return markup().ReplaceAllStringFunc(raw, func(match string) string {
		switch tag := strings.ToLower(match); {
		case tag == "<":
			return "&lt;"
		case strings.HasPrefix(tag, "<!--"), tag == "</details>" && r.openDetails == 0:
			return ""
		case tag == "</details>":
			r.openDetails--
		case strings.HasPrefix(tag, "<details"):
			r.openDetails++
		}
		return match
	})
}
