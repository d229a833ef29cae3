package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app"
	"github.com/tiergate/tiergate/app/history"
	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

func (a Admin) pull(ctx context.Context, r *http.Request) (d templates.Document, err error) {
	job, err := jobAt(r)
	if err != nil {
		return d, err
	}
	p, err := a.History.Pull(ctx, job)
	if err != nil {
		return d, err
	}
	rounds, err := a.History.Rounds(ctx, p)
	if err != nil {
		return d, err
	}
	calls, err := a.History.Calls(ctx, job)
	if err != nil {
		return d, err
	}

	repo := scope{name: repoName(p.Job)}
	d = templates.Document{
		Title: p.Title, Subtitle: fmt.Sprintf("%s by %s, %s", pullName(p.Job), p.Author, p.State),
		Links: row{home, repo.link(repo.name, home.Link, nil), {Text: "On GitHub", Link: p.URL}},
		Figures: []templates.Figure{
			{Label: "Verdict", Value: templates.Words(p.Verdict), Note: headline(p.Result).Text, Tone: headline(p.Result).Tone},
			{Label: "Tier", Value: tierName(p.Tier), Note: p.Tier.Name()},
			{Label: "Rounds", Value: strconv.Itoa(p.Rounds), Note: "last at " + templates.ShortSHA(p.Head)},
			{Label: "Tokens", Value: templates.Thousands(p.Usage.Tokens()), Note: tiers.Count(p.Usage.ModelCalls, "model call")},
		},
	}
	if p.Usage.Cost > 0 {
		d.Figures[3].Note += fmt.Sprintf(", cost %.4f", p.Usage.Cost)
	}
	latestFirst := rounds[0]
	slices.Reverse(latestFirst)
	if len(latestFirst) > 0 {
		latest := latestFirst[0]
		for _, stop := range latest.Stops {
			d.Warnings = append(d.Warnings, stop.Detail+" "+stop.Remedy)
		}
		d.Sections = []templates.Section{findingSection("Findings", latest), matrixSection(latest), roundSection(latestFirst)}
		for _, earlier := range latestFirst[1:] {
			if len(earlier.Findings) > 0 {
				section := findingSection(fmt.Sprintf("Findings of round %d, at %s", earlier.Number, templates.ShortSHA(earlier.Head)), earlier)
				section.Folded = true
				d.Sections = append(d.Sections, section)
			}
		}
	}
	d.Sections = append(d.Sections, decisionSection(p.Decisions), callSection(job, calls, latestFirst))
	return d, nil
}

func findingSection(title string, round history.Round) templates.Section {
	var rows []row
	for _, f := range round.Findings {
		status := text(f.Status)
		switch {
		case f.Stands():
			status = templates.Datum{Text: "blocks", Tone: templates.BadTone}
		case f.Status == tiers.Open:
			status.Text = "advises"
		case f.Status == tiers.Fixed:
			status.Tone = templates.GoodTone
		}
		what := f.Title
		if f.Detail != "" && f.Detail != f.Title {
			what = strings.TrimSuffix(what, ".") + ". " + f.Detail
		}
		rows = append(rows, row{text(f.ID), status, text(f.Severity), text(f.Source), code(f.Topic()), code(templates.Where(f)), text(templates.OneLine(what))})
	}
	section := listed(title, "None.", []string{"Id", "Status", "Severity", "From", "Rule", "Where", "What"}, rows)
	return partial(section, "that come first", len(rows)+round.LeftOut)
}

func matrixSection(round history.Round) templates.Section {
	tones := map[tiers.CellStatus]templates.Tone{
		tiers.CellPassed: templates.GoodTone, tiers.CellFailed: templates.BadTone, tiers.CellNotAssessed: templates.WaitingTone, tiers.CellNotRequired: templates.MutedTone,
	}
	var rows []row
	for _, c := range round.Matrix {
		rows = append(rows, row{text(c.Dimension), {Text: templates.Words(c.Status), Tone: tones[c.Status]}, text(c.Evidence)})
	}
	return listed("Matrix", "", []string{"Dimension", "Status", "Evidence"}, rows)
}

func roundSection(rounds []history.Round) templates.Section {
	var rows []row
	for _, r := range rounds {
		rows = append(rows, row{text(strconv.Itoa(r.Number)), text(when(r.At)), code(templates.ShortSHA(r.Head)), text(r.Tier), headline(r.Result), code(r.Run)})
	}
	return partial(listed("Rounds", "", []string{"Round", "When", "Commit", "Tier", "Verdict", "Run id"}, rows), "latest", rounds[0].Number)
}

func decisionSection(decisions []history.Decision) templates.Section {
	var rows []row
	for _, d := range slices.Backward(decisions) {
		rows = append(rows, row{text(when(d.At)), text(d.By), text(templates.OneLine(templates.Decided(d.Decision)))})
	}
	return listed("Decisions", "Nobody has made one.", []string{"When", "Who", "What"}, rows)
}

func callSection(job app.Job, calls []history.Call, rounds []history.Round) templates.Section {
	roundOf := map[string]string{}
	for _, r := range rounds {
		roundOf[r.Run] = strconv.Itoa(r.Number)
	}
	var rows []row
	for _, c := range slices.Backward(calls) {
		sent := templates.Datum{Text: "Read", Link: pullPath(job) + "/calls/" + c.ID}
		if c.KeptUntil.IsZero() {
			sent = templates.Datum{Text: "not kept", Tone: templates.MutedTone}
		} else if time.Now().After(c.KeptUntil) {
			sent = templates.Datum{Text: "expired", Tone: templates.MutedTone}
		}
		outcome := text("answered")
		if c.Failure != "" {
			outcome = templates.Datum{Text: c.Failure, Tone: templates.BadTone}
		}
		rows = append(rows, row{
			text(cmp.Or(roundOf[c.Run], "–")), text(when(c.At)), text(templates.Words(c.Question)), text(c.Model), outcome,
			templates.Number(c.PromptTokens), templates.Number(c.CompletionTokens), {Text: fmt.Sprintf("%.1f s", c.Took.Seconds()), Number: true}, sent,
		})
	}
	return listed("What the model was sent", "Nothing: no call was made for this pull request.",
		[]string{"Round", "When", "Question", "Model", "Outcome", "Tokens in", "Tokens out", "Took", "Text"}, rows)
}
