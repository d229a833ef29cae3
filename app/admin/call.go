package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/templates"
)

func (a Admin) exchange(ctx context.Context, r *http.Request) (job app.Job, x history.Exchange, err error) {
	if job, err = jobAt(r); err == nil {
		x, err = a.History.Exchange(ctx, job, r.PathValue("call"))
	}
	return job, x, err
}

func (a Admin) call(ctx context.Context, r *http.Request) (templates.Document, error) {
	job, x, err := a.exchange(ctx, r)
	return templates.Document{
		Title:    "What the model was sent: " + templates.Words(x.Question),
		Subtitle: fmt.Sprintf("To %s at %s, in run %s. Invisible characters are spelled out here; the JSON has them as they were.", x.Model, when(x.At), x.Run),
		Links:    row{home, {Text: fmt.Sprint("Pull request ", job.Pull), Link: pullPath(job)}, {Text: "As JSON", Link: r.URL.Path + "/json"}},
		Sections: []templates.Section{
			{Title: "System message", Verbatim: x.System}, {Title: "User message", Verbatim: x.User},
			{Title: "Schema of the answer", Folded: true, Verbatim: indented(x.Schema)},
			{Title: "Answer", Text: x.Failure, Verbatim: indented([]byte(x.Answer))},
		},
	}, err
}

func indented(data []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, data, "", "  ") != nil {
		return string(data)
	}
	return out.String()
}

func (a Admin) callJSON(w http.ResponseWriter, r *http.Request) error {
	_, x, err := a.exchange(r.Context(), r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(struct {
		Version int `json:"version"`
		history.Exchange
	}{history.Version, x})
}
