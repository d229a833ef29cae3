package templates

import (
	_ "embed"
	"html/template"
	"io"
	"sync"

	"github.com/tiergate/tiergate/tiers"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
)

// Document is one HTML page that needs nothing else: it has no script, and
// fetches no font, style or image. Every string in it is shown as text.
type Document struct {
	Title, Subtitle string
	// Links lead to other pages, from under the title.
	Links   []Datum
	Figures []Figure
	// Warnings stand above all else.
	Warnings []string
	Sections []Section
}

// Tone colours a value. The empty one is neutral.
type Tone string

// The tones.
const (
	GoodTone    Tone = "good"
	BadTone     Tone = "bad"
	WaitingTone Tone = "waiting"
	MutedTone   Tone = "muted"
)

// VerdictTone is the colour of a verdict.
func VerdictTone(v tiers.Verdict) Tone {
	switch v {
	case tiers.Passed:
		return GoodTone
	case tiers.Blocked:
		return BadTone
	}
	return WaitingTone
}

// Figure is a headline number. The tone is its note's.
type Figure struct {
	Label, Value, Note string
	Tone               Tone
}

// Section is a heading over any of a paragraph, two charts and a table.
type Section struct {
	Title, Text string
	// Half lets it stand beside its neighbour on a wide screen. Folded hides it until it is clicked.
	Half, Folded bool
	Bars         *BarChart
	Lines        *LineChart
	Table        *Table
	// Verbatim is a text whose lines and spacing are kept.
	Verbatim string
}

// Table is rows under their headings.
type Table struct {
	Head []string
	Rows [][]Datum
}

// Datum is one cell of a table.
type Datum struct {
	Text string
	// Link makes the text lead somewhere; a URL that could run code is disabled.
	Link string
	// Post makes the text a button, which posts to this address.
	Post         string
	Code, Number bool
	Tone         Tone
}

// Number is a count as a cell.
func Number(n int) Datum { return Datum{Text: Thousands(n), Number: true} }

// Numeric says whether a column holds numbers, so that its heading aligns with them.
func (t Table) Numeric(column int) bool {
	return len(t.Rows) > 0 && column < len(t.Rows[0]) && t.Rows[0][column].Number
}

// pageTemplate is parsed on first use, since most commands write no page.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"css": func() template.CSS { return template.CSS(pageCSS) }, "text": Visible, "lines": Lines,
	}).Parse(pageHTML))
})

// Write writes the page.
func (d Document) Write(w io.Writer) error { return pageTemplate().Execute(w, d) }
