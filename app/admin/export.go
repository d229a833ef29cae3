package admin

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/tiers"
)

// origin is the pull request that a record is about.
type origin struct {
	Repository string        `json:"repository"`
	Pull       int           `json:"pull_request"`
	Title      string        `json:"title"`
	Author     string        `json:"author"`
	State      history.State `json:"state"`
	URL        string        `json:"url"`
	At         time.Time     `json:"at"`
}

var originColumns = []string{"repository", "pull_request", "title", "author", "state", "url", "at"}

func originOf(p history.Pull, at time.Time) origin {
	return origin{repoName(p.Job), p.Job.Pull, p.Title, p.Author, p.State, p.URL, at.UTC().Truncate(time.Second)}
}

func (o origin) time() time.Time { return o.At }

func (o origin) cellsWith(more ...string) []string {
	return append([]string{o.Repository, strconv.Itoa(o.Pull), o.Title, o.Author, string(o.State), o.URL, o.At.Format(time.RFC3339)}, more...)
}

type decisionRecord struct {
	origin
	tiers.Decision
}

var decisionColumns = []string{"kind", "by", "commit", "reason", "self_approved", "from_pull_request", "findings", "tier", "paths"}

func (d decisionRecord) cells() []string {
	var ids []string
	for _, f := range d.Findings {
		ids = append(ids, f.ID)
	}
	from := ""
	if d.From != 0 {
		from = strconv.Itoa(d.From)
	}
	return d.cellsWith(string(d.Kind), d.By, d.Commit, d.Reason, strconv.FormatBool(d.Self), from, strings.Join(ids, " "), string(d.Tier), strings.Join(d.Paths, " "))
}

func decisions(_ context.Context, pulls []history.Pull) (records []record, _ error) {
	for _, p := range pulls {
		for _, d := range p.Decisions {
			records = append(records, decisionRecord{originOf(p, d.At), d.Decision})
		}
	}
	return records, nil
}

type matrixRecord struct {
	origin
	Round int    `json:"round"`
	Base  string `json:"base"`
	history.Result
	Matrix []tiers.Cell `json:"matrix"`
}

func matrixColumns() []string {
	columns := []string{"round", "base", "head", "check", "tier", "verdict", "headline"}
	for _, d := range tiers.Dimensions {
		columns = append(columns, string(d), string(d)+"_evidence")
	}
	return columns
}

func (m matrixRecord) cells() []string {
	cells := m.cellsWith(strconv.Itoa(m.Round), m.Base, m.Head, m.Check, string(m.Tier), string(m.Verdict), m.Headline)
	for _, c := range m.Matrix {
		cells = append(cells, string(c.Status), c.Evidence)
	}
	return cells
}

func (a Admin) matrices(ctx context.Context, pulls []history.Pull) (records []record, _ error) {
	rounds, err := a.History.Rounds(ctx, pulls...)
	for i := range rounds {
		for _, r := range rounds[i] {
			records = append(records, matrixRecord{originOf(pulls[i], r.At), r.Number, r.Base, r.Result, r.Matrix})
		}
	}
	return records, err
}

// export streams, so that its size costs no memory.
func (a Admin) export(w http.ResponseWriter, r *http.Request) error {
	const chunk = 200
	ctx, file := r.Context(), r.PathValue("file")
	name, extension, _ := strings.Cut(file, ".")
	columns, collect := decisionColumns, decisions
	if name == "matrices" {
		columns, collect = matrixColumns(), a.matrices
	}
	if name != "decisions" && name != "matrices" || extension != "json" && extension != "csv" {
		return refuse(http.StatusNotFound, "the exports are decisions.json, decisions.csv, matrices.json and matrices.csv")
	}
	since, err := moment(r, "since")
	if err != nil {
		return err
	}
	before, err := moment(r, "before")
	if err != nil {
		return err
	}
	s, err := a.scope(ctx, r)
	if err != nil {
		return err
	}
	all, err := a.History.Recent(ctx, s.repos, time.Time{}, math.MaxInt32)
	if err != nil {
		return err
	}

	w.Header().Set("Content-Disposition", `attachment; filename="tiergate-`+file+`"`)
	var out sheet
	if extension == "csv" {
		out = newCSV(w, slices.Concat(originColumns, columns))
	} else {
		out = newJSON(w, name)
	}
	// The status has been sent, so only a broken connection can say that the file is not whole.
	must := func(err error) {
		if err != nil {
			a.Log.Warn("an export was cut short", "file", file, "error", err)
			panic(http.ErrAbortHandler)
		}
	}
	for jobs := range slices.Chunk(all.Jobs, chunk) {
		pulls, err := a.History.Pulls(ctx, jobs)
		must(err)
		records, err := collect(ctx, pulls)
		must(err)
		for _, record := range records {
			if at := record.time(); !at.Before(since) && (before.IsZero() || at.Before(before)) {
				must(out.add(record))
			}
		}
	}
	must(out.end())
	return nil
}
