package templates

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// chartColours is how many series page.css can tell apart.
const chartColours = 6

// BarChart is horizontal bars on one scale, each stacked from one count a series.
type BarChart struct {
	// Series make the legend. A chart of one series needs none.
	Series []string
	Bars   []Bar
}

// Bar is one row of a BarChart.
type Bar struct {
	Label  string
	Values []float64
	// Note follows the total, in Tone.
	Note string
	Tone Tone
}

// LineChart is series of values, from zero, over evenly spaced labels.
type LineChart struct {
	Labels []string
	Series []Series
}

// Series is one line of a LineChart, with a value for each label.
type Series struct {
	Name   string
	Values []float64
}

// mark is a shape or a label at a place given in percent of the chart, so that
// a chart takes any width while its text keeps its size.
type mark struct {
	X, Y, Width string
	Colour      int
	Text        string
}

type drawnBar struct {
	Bar
	Total string
	Parts []mark
}

type drawnLine struct {
	Colour int
	Points string
	Dots   []mark
}

type drawnLines struct {
	Grid, Labels []mark
	Lines        []drawnLine
}

// amount keeps what can be drawn of a value.
func amount(v float64) float64 {
	if v > 0 && !math.IsInf(v, 0) {
		return v
	}
	return 0
}

func decimal(v float64) string { return strconv.FormatFloat(math.Round(v*100)/100, 'f', -1, 64) }

func percentOf(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return 100 * part / whole
}

func legend(names []string) (keys []mark) {
	for i, name := range names {
		keys = append(keys, mark{Colour: i % chartColours, Text: name})
	}
	return keys
}

// Legend is for the page's template.
func (c BarChart) Legend() []mark { return legend(c.Series) }

// Drawn is for the page's template.
func (c BarChart) Drawn() []drawnBar {
	totals, longest := make([]float64, len(c.Bars)), 0.0
	for i, bar := range c.Bars {
		for _, v := range bar.Values {
			totals[i] += amount(v)
		}
		longest = max(longest, totals[i])
	}
	drawn := make([]drawnBar, len(c.Bars))
	for i, bar := range c.Bars {
		drawn[i] = drawnBar{Bar: bar, Total: Thousands(int(math.Round(totals[i])))}
		at := 0.0
		for series, v := range bar.Values {
			if amount(v) == 0 {
				continue
			}
			text, width := decimal(v), percentOf(v, longest)
			if series < len(c.Series) {
				text = c.Series[series] + ": " + text
			}
			drawn[i].Parts = append(drawn[i].Parts, mark{X: decimal(at), Width: decimal(width), Colour: series % chartColours, Text: text})
			at += width
		}
	}
	return drawn
}

// Legend is for the page's template.
func (c LineChart) Legend() []mark {
	var names []string
	for _, s := range c.Series {
		names = append(names, s.Name)
	}
	return legend(names)
}

// Drawn is for the page's template.
func (c LineChart) Drawn() (d drawnLines) {
	const mostLabels = 6
	highest := 0.0
	for _, s := range c.Series {
		for _, v := range s.Values {
			highest = max(highest, amount(v))
		}
	}
	step := gridStep(highest)
	steps := max(1, int(math.Ceil(highest/step)))
	x := func(i int) string { return decimal(percentOf(float64(i)+0.5, float64(len(c.Labels)))) }
	y := func(v float64) string { return decimal(100 - percentOf(amount(v), float64(steps)*step)) }
	for i := range steps + 1 {
		d.Grid = append(d.Grid, mark{Y: y(float64(i) * step), Text: decimal(float64(i) * step)})
	}
	for i, label := range c.Labels {
		if every := (len(c.Labels) + mostLabels - 1) / mostLabels; (len(c.Labels)-1-i)%every == 0 {
			d.Labels = append(d.Labels, mark{X: x(i), Text: label})
		}
	}
	for n, s := range c.Series {
		line := drawnLine{Colour: n % chartColours}
		var points []string
		for i, v := range s.Values[:min(len(s.Values), len(c.Labels))] {
			points = append(points, x(i)+","+y(v))
			line.Dots = append(line.Dots, mark{X: x(i), Y: y(v), Text: fmt.Sprintf("%s, %s: %s", s.Name, c.Labels[i], decimal(amount(v)))})
		}
		line.Points = strings.Join(points, " ")
		d.Lines = append(d.Lines, line)
	}
	return d
}

// gridStep is 1, 2 or 5 times a power of ten, and reaches highest in five steps or fewer.
func gridStep(highest float64) float64 {
	const mostSteps = 5
	if highest == 0 || highest >= 1 && highest <= mostSteps {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(highest/mostSteps)))
	for _, times := range []float64{1, 2, 5} {
		if power*times*mostSteps >= highest {
			return power * times
		}
	}
	return power * 10
}
