package templates_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/templates"
)

func TestAPageDrawsToScaleAndKeepsTextAsText(t *testing.T) {
	t.Parallel()
	const odd = `"><script>alert(1)</script>`
	var page strings.Builder
	err := templates.Document{Title: odd, Subtitle: odd, Warnings: []string{odd}, Figures: []templates.Figure{{Label: odd, Value: odd, Note: odd}},
		Sections: []templates.Section{{
			Title: odd, Text: odd,
			Bars:  &templates.BarChart{Series: []string{odd, "b"}, Bars: []templates.Bar{{Label: odd, Values: []float64{1, 3}}, {Values: []float64{math.NaN()}}}},
			Lines: &templates.LineChart{Labels: []string{odd, "b"}, Series: []templates.Series{{Name: odd, Values: []float64{10, 40, 7}}}},
			Table: &templates.Table{Head: []string{odd}, Rows: [][]templates.Datum{{{Text: odd, Link: "javascript:alert(1)"}}}},
		}, {Bars: &templates.BarChart{}, Lines: &templates.LineChart{}, Table: &templates.Table{}}},
	}.Write(&page)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{`x="25%" width="75%"`: true, `points="25,75 75,0"`: true, "<script": false, "javascript:": false, "NaN": false} {
		if strings.Contains(page.String(), text) != want {
			t.Errorf("the page holds %q: %t, want %t", text, !want, want)
		}
	}
}
