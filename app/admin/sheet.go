package admin

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/templates"
)

// record is one line of an export. Its fields are its JSON form.
type record interface {
	time() time.Time
	cells() []string
}

// sheet is an export's format.
type sheet interface {
	add(record) error
	end() error
}

type csvSheet struct{ *csv.Writer }

func newCSV(w http.ResponseWriter, columns []string) csvSheet {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	s := csvSheet{csv.NewWriter(w)}
	_ = s.Write(columns) // end reports it
	return s
}

// formula is where a spreadsheet could begin to calculate: at the start of a cell
// or, in a country whose spreadsheets split on semicolons, after any separator.
var formula = regexp.MustCompile(`(^|[;,])([\s"\p{Cf}]*[-=+@＝＋－＠])`)

func inert(text string) string { return formula.ReplaceAllString(templates.OneLine(text), "$1'$2") }

func (s csvSheet) add(r record) error {
	cells := r.cells()
	for i, cell := range cells {
		cells[i] = inert(cell)
	}
	return s.Write(cells)
}

func (s csvSheet) end() error {
	s.Flush()
	return s.Error()
}

type jsonSheet struct {
	w     io.Writer
	comma string
}

func newJSON(w http.ResponseWriter, name string) *jsonSheet {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"version":%d,%q:[`, history.Version, name)
	return &jsonSheet{w: w}
}

func (s *jsonSheet) add(r record) error {
	data, err := json.Marshal(r)
	if err == nil {
		_, err = fmt.Fprintf(s.w, "%s\n%s", s.comma, data)
	}
	s.comma = ","
	return err
}

func (s *jsonSheet) end() error {
	_, err := io.WriteString(s.w, "\n]}\n")
	return err
}
