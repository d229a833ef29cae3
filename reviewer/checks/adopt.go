package checks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// External is a result of the team's own linter.
type External struct {
	Tool, Rule, Path string
	// Line and EndLine count from 1, and are 0 for a result about a whole file.
	Line, EndLine int
	Severity      tiers.Severity
	Dimension     tiers.Dimension
	Message       string
}

// Adopt turns the results that are about what a change wrote into findings.
// A finding's rule is "tool/rule".
func Adopt(change *git.Change, results []External) []tiers.Finding {
	changed := map[string]*git.File{}
	for _, f := range change.Files {
		if !f.Deleted() {
			changed[f.Path] = f
		}
	}
	type reported struct {
		*file
		written []bool
	}
	opened := map[*git.File]reported{}
	var files []*file
	var kept []External
	seen := map[External]bool{}
	for _, e := range results {
		f := fileNamed(changed, e.Path)
		if f == nil {
			continue
		}
		if opened[f].file == nil {
			opened[f] = reported{&file{path: f.Path, Text: f.New.Text, secrets: secrets.Find(f.Path, f.New.Lines)}, writtenLines(f)}
			files = append(files, opened[f].file)
		}
		e.Path, e.EndLine = f.Path, min(max(e.Line, e.EndLine), len(f.New.Lines))
		// Linters put "no newline at end of file" and the like past the last line.
		if e.Line = min(e.Line, e.EndLine); e.Line <= 0 {
			e.Line, e.EndLine = 0, 0
		}
		isNew := e.Line == 0 && f.Old.Blob != f.New.Blob || e.Line > 0 && slices.Contains(opened[f].written[e.Line-1:e.EndLine], true)
		if isNew && !seen[e] {
			kept, seen[e] = append(kept, e), true
		}
	}

	r := newRedactor(files)
	var list []tiers.Finding
	for _, e := range kept {
		f, rule := changed[e.Path], cut(r.prose(cmp.Or(strings.Trim(e.Tool+"/"+e.Rule, "/"), "linter")), maxTitleBytes)
		message := cmp.Or(r.prose(strings.TrimSpace(e.Message)), "Breaks `"+rule+"`")
		title, _, _ := strings.Cut(message, "\n")
		finding := tiers.Finding{
			Source: tiers.FromCheck, Rule: rule, Path: e.Path, Line: e.Line, EndLine: e.EndLine,
			Dimension: cmp.Or(e.Dimension, tiers.Compliance), Severity: cmp.Or(e.Severity, tiers.Major), Status: tiers.Open,
			Title: cut(title, maxTitleBytes), Detail: message, Fix: "Change the code so that `" + rule + "` no longer reports it.",
		}
		if e.Line == 0 {
			finding.Code = tiers.Digest(message, f.New.Blob)
		} else {
			finding.Quote, _ = r.quote(opened[f].file, git.Span{Start: e.Line - 1, End: e.EndLine})
		}
		list = append(list, finding)
	}
	slices.SortStableFunc(list, func(a, b tiers.Finding) int { return cmp.Compare(a.Detail, b.Detail) })
	sortFindings(list)
	return list
}

// fileNamed matches an absolute path by its longest known end, since the
// linter may have run in another folder, or on another machine.
func fileNamed(changed map[string]*git.File, name string) *git.File {
	if f := changed[name]; f != nil {
		return f
	}
	if name = localPath(name); !path.IsAbs(name) {
		return changed[name]
	}
	for more := true; more && changed[name] == nil; {
		_, name, more = strings.Cut(name, "/")
	}
	return changed[name]
}

// writtenLines marks the added lines, less those only moved or re-indented
// within the file. A linter's word on a line that came from another file may
// well be new: a name in it may not exist here.
func writtenLines(f *git.File) []bool {
	surplus := map[string]int{}
	for _, edit := range f.Edits {
		for _, line := range edit.Old.Of(f.Old.Lines) {
			surplus[strings.TrimLeft(line, " \t")]--
		}
		for _, line := range edit.New.Of(f.New.Lines) {
			surplus[strings.TrimLeft(line, " \t")]++
		}
	}
	written := make([]bool, len(f.New.Lines))
	for _, edit := range f.Edits {
		for i, line := range edit.New.Of(f.New.Lines) {
			written[edit.New.Start+i] = surplus[strings.TrimLeft(line, " \t")] > 0
		}
	}
	return written
}
