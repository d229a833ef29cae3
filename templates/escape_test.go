package templates

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/tiergate/tiergate/tiers"
)

var hostile = []string{
	"@owner", "@acme/leads", "@", "#", "1", "#12", "GH-3", "acme/shop#4", "fixes", "Closes:", "resolved ", "https://example.com/issues/5", "www.example.com",
	"a@example.com", "a@-b.co", "mailto:", "![x](//example.com/p.png)", "[x](y)", "[x]: y", "[^1]", "[ ] ", "<img src=x>", "<https://example.com>", "</details>", "<!--", "-->",
	Marker(EndMarker), Marker(FindingMarker, "abcdef", "fixed"), "/tiergate override x", "/close", "&#64;", "&commat;", "owner", "`", "``", "```", "~~~", "\\", "|", `\|`,
	"*", "**", "_", "~", "$", "!", "(", ")", ".", ":", "-", "---", "=", "+", ">", "1.", " ", " ", "    ", "\t", "\n", "\n\n", "\r", "\x00", "\x1b[2J", "\u202e", "\u2028", "\u00a0", "\xff", "é", joiner,
}

// What GitHub and other bots act on, written apart from the patterns under test.
var (
	actsInProse  = regexp.MustCompile(`(?i)@[a-z0-9]|#[0-9]|\bgh-[0-9]|https?://|\bwww\.`)
	actsInSource = regexp.MustCompile(`(?i)\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?[ \t]+(\S*#[0-9]|gh-[0-9]|https?://)`)
	slashCommand = regexp.MustCompile(`(?m)^[ \t]*/[a-zA-Z][a-zA-Z0-9_-]*(\s|$)`)
)

// rendered is what a GFM parser makes of Markdown.
type rendered struct {
	// shape is every node but text and code spans; prose is the text outside code.
	shape              []string
	prose, shown, code string
}

func render(md string) (r rendered) {
	source := []byte(md)
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))
	_ = ast.Walk(gfm.Parser().Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.Text:
			if words := string(n.Value(source)); entering && n.IsRaw() {
				r.shown += words
			} else if entering {
				words = decode(words)
				r.prose, r.shown = r.prose+words, r.shown+words
			}
		case *ast.CodeSpan:
			r.prose += "\n"
		default:
			if fenced, ok := n.(*ast.FencedCodeBlock); ok {
				r.code = string(fenced.Lines().Value(source))
			}
			r.shape, r.prose = append(r.shape, n.Kind().String()), r.prose+"\n"
		}
		return ast.WalkContinue, nil
	})
	return r
}

var escapes = regexp.MustCompile(`\\[[:punct:]]|&(amp|lt|gt);`)

func decode(words string) string {
	return escapes.ReplaceAllStringFunc(words, func(e string) string {
		if e[0] == '\\' {
			return e[1:]
		}
		return map[string]string{"&amp;": "&", "&lt;": "<", "&gt;": ">"}[e]
	})
}

// pages puts a text everywhere that a model or an author can.
func pages(s string) map[string]string {
	f := tiers.Finding{ID: "abcdef", Source: tiers.FromCheck, Status: tiers.Open, Blocking: true, Path: s, Line: 1, Rule: s, RuleLine: 1, Title: s, Detail: s + " again", Fix: s}
	p := Page{RepoURL: "https://example.com/acme/shop", Trusted: "main", Report: tiers.Report{Verdict: tiers.Blocked, Findings: []tiers.Finding{f}}}
	p.Tier, p.TierReason, p.Head = tiers.T0, s, "0123456789"
	p.Files = []tiers.File{{Path: s, Tier: tiers.T0, Coverage: tiers.Excluded, Reason: s}}
	p.Report.Matrix = []tiers.Cell{{Dimension: tiers.Security, Status: tiers.CellFailed, Evidence: s}}
	p.Claims = []tiers.Claim{{ID: s, Text: s, By: s}}
	p.Stops, p.Notes = []tiers.Stop{{Reason: tiers.GuardedPath, Detail: s, Remedy: s}}, []string{s}
	return map[string]string{
		"prose": Text(s), "code span": Code(s), "cell": "| a | b |\n|---|---|\n| " + cell(Text(s)) + " | " + cell(Code(s)) + " |",
		"comment": p.Comment(f), "review": p.Review(nil, p.Findings), "matrix": p.Matrix(), "summary": p.Full(MaxMarkdown),
	}
}

func staysText(t *testing.T, s string, harmless map[string]string) {
	t.Helper()
	if strings.Trim(OneLine(s), ". ") == "" {
		return // nothing is shown, so the page has fewer parts
	}
	for name, md := range pages(s) {
		got, want := render(md), render(harmless[name])
		switch {
		case !slices.Equal(got.shape, want.shape):
			t.Fatalf("%q changes the structure of a %s:\n%s\n got %v\nwant %v", s, name, md, got.shape, want.shape)
		case actsInProse.MatchString(got.prose), actsInSource.MatchString(md), slashCommand.MatchString(md):
			t.Fatalf("%q is live in a %s:\n%s", s, name, md)
		case strings.Count(md, "<!--") != strings.Count(harmless[name], "<!--"):
			t.Fatalf("%q forges a marker in a %s:\n%s", s, name, md)
		}
	}
	bare := strings.NewReplacer("`", "", " ", "", joiner, "").Replace
	if shown := render(Text(s)).shown; bare(shown) != bare(OneLine(s)) {
		t.Fatalf("%q is shown as %q", s, shown)
	}
	if block := suggestion(s); block != "" {
		got := render(block + "\n\nafter")
		if got.code != s+"\n" || strings.TrimSpace(got.prose) != "after" || marker.MatchString(block) || slashCommand.MatchString(block) {
			t.Fatalf("%q is not kept inside its suggestion:\n%s", s, block)
		}
	}
}

func FuzzTextStaysText(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, piece := range hostile {
		f.Add(piece)
	}
	f.Add("acme/shop#4 fixes")
	for range 150 {
		var s string
		for range 2 + random.IntN(6) {
			s += hostile[random.IntN(len(hostile))]
		}
		f.Add(s)
	}
	harmless := pages("word")
	f.Fuzz(func(t *testing.T, s string) { staysText(t, s, harmless) })
}

func TestALongReplyIsNotCutInsideACodeSpan(t *testing.T) {
	for pad := range 12 {
		reply := Reply("c1", "abc", []string{"Done.", strings.Repeat("x", MaxMarkdown-16-pad) + " " + Code("@owner and more")})
		if actsInProse.MatchString(render(reply).prose) || !strings.HasPrefix(reply, "Done.") {
			t.Fatalf("the reply ends %q", reply[max(len(reply)-80, 0):])
		}
	}
}

func TestPlainKeepsCodeAsItIs(t *testing.T) {
	md := "### Head\n\n**Fix:** " + Text("use `a\\.b ** c &amp; | d` for <x> & y_z") + "\n\n" + suggestion("if a ** b | c:\n\tre(r'\\.')") +
		"\n\n| A | B |\n|---|---|\n| long one | ✅ " + cell(Code("x|y")) + " |\n\n- " + link(Code("a.py"), "https://example.com/a") + "<br>more\n\n" + Marker(EndMarker)
	want := "Head\n\nFix: use `a\\.b ** c &amp; | d` for <x> & y_z\n\nSuggested change:\nif a ** b | c:\n\tre(r'\\.')\n\nA         B\nlong one  `x|y`\n\n- `a.py`\n  more"
	if got := Plain(md); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
