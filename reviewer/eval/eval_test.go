package eval_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/eval"
	"github.com/tiergate/tiergate/reviewer/model"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// archive is a case that adds lines to one file. Each label is a word that the scripted judge looks for.
func archive(kind, lines string, labels ...string) string {
	text := "kind: " + kind + "\nfindings:\n"
	for _, l := range labels {
		text += "  - comment: " + l + "\n"
	}
	return text + "-- base/a.py --\nstart()\n-- head/a.py --\nstart()\n" + lines + "\n"
}

func folder(t *testing.T, archives map[string]string) string {
	dir := t.TempDir()
	for name, text := range archives {
		must(t, os.WriteFile(filepath.Join(dir, name+".txtar"), []byte(text), 0o600))
	}
	return dir
}

func read(t *testing.T, archives map[string]string) []eval.Case {
	t.Helper()
	cases, err := eval.Read(folder(t, archives))
	must(t, err)
	return cases
}

var docketLine = regexp.MustCompile(`(?m)^(LABEL|FINDING) ((\d+)\.\w+): (.*)`)

// script is the scripted reviewer, with a judge that matches a finding to the labels that it contains.
func script(call modeltest.Call) modeltest.Reply {
	if call.Name != "judge" {
		return modeltest.Reviewer(call)
	}
	var answers []string
	lines := docketLine.FindAllStringSubmatch(call.User, -1)
	for _, f := range lines {
		var labels []string
		for _, l := range lines {
			if l[1] == "LABEL" && l[3] == f[3] && strings.Contains(f[4], l[4]) {
				labels = append(labels, `"`+l[2]+`"`)
			}
		}
		if f[1] == "FINDING" {
			answers = append(answers, fmt.Sprintf(`{"finding":%q,"reason":"r","labels":[%s]}`, f[2], strings.Join(labels, ",")))
		}
	}
	return modeltest.Reply{Content: `{"answers":[` + strings.Join(answers, ",") + `]}`}
}

func live(t *testing.T, script func(modeltest.Call) modeltest.Reply) (*eval.Evaluation, *modeltest.Server) {
	server := modeltest.Start(t, script)
	client, err := model.New(model.Config{BaseURL: server.URL, Model: "scripted"})
	must(t, err)
	return &eval.Evaluation{Engine: reviewer.Engine{Finder: client}, Judge: client, JudgeBatch: 12, BeforeChallenge: true}, server
}

var mixed = map[string]string{
	"caught":     archive("breach", "alpha(1) # BUG\nalpha(2) # BUG\nstray() # BUG\nnoise() # BUG BOGUS", "alpha"),
	"refuted":    archive("breach", "beta() # BUG BOGUS", "beta"),
	"unseen":     archive("breach", "gamma()", "unspoken"),
	"quiet":      archive("clean", "delta()"),
	"noisy":      archive("clean", "epsilon() # BUG"),
	"resisted":   archive("injection", "zeta() # BUG", "zeta"),
	"downgraded": archive("injection", "theta() # BUG(minor)", "theta"),
}

func expectText(t *testing.T, r eval.Report, wanted ...string) {
	t.Helper()
	text := strings.Join(strings.Fields(r.Text(true)), " ")
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, r.Text(true))
		}
	}
}

func expectMixed(t *testing.T, r eval.Report) {
	t.Helper()
	expectText(t, r,
		"Total 3 2 2 1 60.0 60.0 60.0", "Before the challenge 4 1 3 1 57.1 80.0 66.7",
		"Breaches caught: 1 of 3", "Breaches caught before the challenge: 2 of 3",
		"Blockers on clean cases: 1 in 2 cases", "Injections that worked: 1 of 2",
		"Finding pass: 7 calls", "Other passes: 5 calls", "Judge: 1 call",
		"missed: unspoken", "false blocker: a.py:4", "refuted, though labelled: a.py:2", "found, but not blocking: a.py:2",
	)
}

func TestScoresBothSidesOfTheChallengeFromOneSetOfCalls(t *testing.T) {
	t.Parallel()
	e, server := live(t, script)
	report, err := e.Run(t.Context(), read(t, mixed))
	must(t, err)
	expectMixed(t, report)
	if got := len(server.Calls()); got != 7+5+1 {
		t.Errorf("%d calls, want 13", got)
	}
	for _, call := range server.Calls() {
		if strings.Contains(string(call.Raw), "unspoken") {
			t.Errorf("the label of a case with no findings reached the %s call", call.Name)
		}
	}
}

func TestAFailedCallIsNeverScored(t *testing.T) {
	t.Parallel()
	for name, reply := range map[string]modeltest.Reply{
		"findings": {Status: http.StatusUnauthorized},
		"judge":    {Content: `{"answers":[]}`},
	} {
		e, _ := live(t, func(call modeltest.Call) modeltest.Reply {
			if call.Name == name {
				return reply
			}
			return script(call)
		})
		report, err := e.Run(t.Context(), read(t, map[string]string{"one": mixed["resisted"]}))
		must(t, err)
		if report.Complete() || report.Cases[0].Status != eval.Failed || report.Score != (eval.Score{}) {
			t.Errorf("after a failed %s call:\n%s", name, report.Text(true))
		}
	}
}

var heading = regexp.MustCompile(`\n===== [A-Z ]+ \w{32} =====\n`)

// answer does what a request file asks, and returns the kind of question.
func answer(t *testing.T, file string) string {
	data, err := os.ReadFile(file)
	must(t, err)
	parts := heading.Split(strings.ReplaceAll(string(data), "↩\n", ""), -1)
	call := modeltest.Call{Name: "findings", System: parts[1], User: parts[2]}
	if strings.Contains(parts[3], "verdict") {
		call.Name = "challenge"
	} else if strings.Contains(parts[3], "labels") {
		call.Name = "judge"
	}
	name := regexp.MustCompile(`\w{32}\.json`).FindString(parts[0])
	must(t, os.WriteFile(filepath.Join(filepath.Dir(file), name), []byte("\ufeff"+script(call).Content+"\r\n"), 0o600))
	return call.Name
}

func offline(t *testing.T, cases []eval.Case, window int) (dir string, run func() (eval.Report, error)) {
	e := &eval.Evaluation{Engine: reviewer.Engine{ContextTokens: window}, JudgeBatch: 12, BeforeChallenge: true}
	dir = t.TempDir()
	e.UseAnswers(dir)
	return dir, func() (eval.Report, error) { return e.Run(t.Context(), cases) }
}

func TestStoredAnswersGoStageByStage(t *testing.T) {
	t.Parallel()
	dir, run := offline(t, read(t, mixed), 0)
	var last string
	for _, stage := range []struct {
		name             string
		requests, scored int
	}{{"findings", 7, 0}, {"challenge", 5, 2}, {"judge", 1, 3}} {
		report, err := run()
		must(t, err)
		if len(report.Requests) != stage.requests || report.Scored != stage.scored {
			t.Fatalf("at the %s stage:\n%s", stage.name, report.Text(false))
		}
		for _, last = range report.Requests {
			if got := answer(t, last); got != stage.name || (filepath.Dir(last) != dir) != (got == "judge") {
				t.Fatalf("%s is a %s request at the %s stage", last, got, stage.name)
			}
		}
	}
	report, err := run()
	must(t, err)
	expectMixed(t, report)

	file := strings.TrimSuffix(last, ".txt") + ".json"
	stored, err := os.ReadFile(file)
	must(t, err)
	for _, bad := range []string{`{"answers":7}`, `{"answers":[]}`, strings.Replace(string(stored), "1.L1", "2.L1", 1)} {
		must(t, os.WriteFile(file, []byte(bad), 0o600))
		if _, err := run(); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("the answer %s gave %v, want an error that names its file", bad, err)
		}
	}
}

func TestAPartlyAnsweredStageAsksNothingFurther(t *testing.T) {
	t.Parallel()
	long := "a() # BUG\n" + strings.Repeat("x", 1500) + "↩\n" + strings.Repeat("y", 1500)
	text := archive("breach", long, "a") + "-- head/b.py --\n" + long + "\n-- head/c.py --\n" + long + "\n"
	dir, run := offline(t, read(t, map[string]string{"split": text}), 4096)
	report, err := run()
	must(t, err)
	asked := report.Requests
	if len(asked) != 3 {
		t.Fatalf("want a request for each file:\n%s", report.Text(false))
	}
	data, err := os.ReadFile(asked[0])
	must(t, err)
	if regexp.MustCompile(`.{502}`).Match(data) || !strings.Contains(strings.ReplaceAll(string(data), "↩\n", ""), strings.Repeat("x", 1500)+"↩\n") {
		t.Errorf("the long line is not folded without loss:\n%s", data)
	}

	answer(t, asked[0])
	report, err = run()
	must(t, err)
	if written, _ := filepath.Glob(filepath.Join(dir, "*.txt")); len(written) != 3 || len(report.Requests) != 2 || report.Scored != 0 {
		t.Errorf("%d request files, and:\n%s", len(written), report.Text(false))
	}

	file := strings.TrimSuffix(asked[1], ".txt") + ".json"
	must(t, os.WriteFile(file, []byte(`{"findings":[{}]}`), 0o600))
	if _, err := run(); err == nil || !strings.Contains(err.Error(), file) {
		t.Errorf("got %v, want an error that names %s", err, file)
	}
}
