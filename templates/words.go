package templates

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tiergate/tiergate/tiers"
)

// Headline is the verdict and its chief cause in a few plain words of our own.
func Headline(r tiers.Report) string {
	blockers, unread := len(r.Blockers()), len(r.Covered(tiers.Unread))
	switch {
	case r.Override != nil:
		return "Passed by override"
	case r.Verdict == tiers.Passed:
		return "Passed" + passedWith(r)
	case r.Verdict == tiers.Blocked && blockers > 0:
		return "Blocked by " + tiers.Count(blockers, "finding")
	}
	verdict := map[tiers.Verdict]string{
		tiers.Blocked: "Blocked", tiers.Incomplete: "Incomplete", tiers.NeedsOwner: "Needs an owner", tiers.Pending: "Pending",
	}[r.Verdict]
	if at := slices.IndexFunc(r.Stops, func(s tiers.Stop) bool { return s.Verdict() == r.Verdict }); at >= 0 {
		return verdict + ": " + cause(r.Stops[at].Reason)
	}
	return verdict + ": " + tiers.Count(unread, "file") + " not read"
}

func cause(reason tiers.Reason) string {
	if words, ok := map[tiers.Reason]string{
		tiers.NoModel: "no model is configured", tiers.ModelFailed: "the model gave no answer", tiers.Unreadable: "not all could be read",
		tiers.Draft: "still a draft", tiers.OverBudget: "out of tokens", tiers.RoundLimit: "out of review rounds",
		tiers.GuardedPath: "it changes the gate", tiers.Approvals: "approval is missing", tiers.EvidencePending: "waiting for CI",
		tiers.OtherPull: "another pull request stands in the way", tiers.EvidenceFailed: "CI failed",
	}[reason]; ok {
		return words
	}
	return Words(reason)
}

func passedWith(r tiers.Report) string {
	var with []string
	if len(r.Covered(tiers.Reviewed)) == 0 && len(r.Files) > 0 {
		with = append(with, "machine checks only")
	}
	if n := len(r.Advisories()); n > 0 {
		with = append(with, tiers.Count(n, "advisory finding"))
	}
	if slices.ContainsFunc(r.Decisions, func(d tiers.Decision) bool { return d.Self }) {
		with = append(with, "self-approved")
	}
	if len(with) == 0 {
		return ""
	}
	return " (" + strings.Join(with, ", ") + ")"
}

// coverage accounts for every file: "3 files: 2 reviewed, 1 excluded".
func coverage(r tiers.Report) string {
	var parts []string
	for _, c := range []tiers.Coverage{tiers.Reviewed, tiers.Checked, tiers.Excluded, tiers.Unread} {
		if n := len(r.Covered(c)); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, strings.Replace(string(c), "checked", "machine-checked", 1)))
		}
	}
	return strings.TrimSuffix(tiers.Count(len(r.Files), "file")+": "+strings.Join(parts, ", "), ": ")
}

// whyFile says why a file has its coverage.
func whyFile(f tiers.File) string {
	if f.Note != "" {
		return f.Note
	}
	return f.Reason
}

func spend(u tiers.Usage) string {
	text := fmt.Sprintf("%s, %d tokens", tiers.Count(u.ModelCalls, "model call"), u.Tokens())
	if u.Cost > 0 {
		text += fmt.Sprintf(", cost %.4f", u.Cost)
	}
	return text
}

// Where is a finding's path, with its line if it has one.
func Where(f tiers.Finding) string {
	if f.Line == 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}

// ShortSHA is a commit as people name it.
func ShortSHA(commit string) string { return commit[:min(len(commit), 7)] }

// Words is a constant such as needs_owner as people write it.
func Words[T ~string](s T) string { return strings.ReplaceAll(string(s), "_", " ") }

func dimensionName(d tiers.Dimension) string {
	if d == tiers.UX {
		return "UX"
	}
	return strings.ToUpper(string(d[:1])) + string(d[1:])
}

// Decided says what a decision does, as text with code spans, after its maker's name.
func Decided(d tiers.Decision) string {
	ids := make([]string, len(d.Findings))
	for i, f := range d.Findings {
		ids[i] = f.ID
	}
	var text string
	switch d.Kind {
	case tiers.Waive:
		text = "waived " + tiers.Some(ids)
	case tiers.Dismiss:
		text = "thumbed down " + tiers.Some(ids)
	case tiers.Verified:
		text = "verified " + tiers.Some(ids)
	case tiers.Retier:
		text = fmt.Sprintf("set %s for %s", d.Tier, tiers.Count(len(d.Paths), "file"))
	case tiers.Approve:
		text = "approved"
	case tiers.Continue:
		text = "allowed more rounds and tokens"
	case tiers.Override:
		text = "overrode the gate"
	}
	text += " at `" + ShortSHA(d.Commit) + "`"
	if d.From != 0 {
		text += fmt.Sprintf(" in pull request %d", d.From)
	}
	if d.Self {
		text += " (self-approved)"
	}
	if d.Reason != "" {
		text += ": " + d.Reason
	}
	return text
}

// account is what was tried before the round limit, for the owner who takes over.
func account(r tiers.Report) []string {
	if !r.Stopped(tiers.RoundLimit) && !r.Stopped(tiers.OverBudget) {
		return nil
	}
	lines := make([]string, len(r.Rounds))
	for i, round := range r.Rounds {
		lines[i] = fmt.Sprintf("Round %d at `%s`: %s open, %d fixed so far", i+1, ShortSHA(round.Head), tiers.Count(round.Open, "blocker"), round.Fixed)
	}
	return lines
}

// Thousands is a count with its digits grouped.
func Thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Thousands(n/1000), n%1000)
}
