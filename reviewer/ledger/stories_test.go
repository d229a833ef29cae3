package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

const charge = "charge(card, amount, currency)"

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func TestAMinorFindingThatBlocksIsKeptOnUnchangedCode(t *testing.T) {
	p := open(t, nil)
	p.push(files{"a.py": "run(q)\n"}).blockers(0)
	p.policy = "tiers: {T0: {dimensions: {security: minor}}}"
	p.push(files{"a.py": "run(q)\nmore()\n"}, fault("a.py", "run(q)", "Leaks", "severity", "minor", "dimension", "security")).blockers(1)
}

func TestUndoingAFixThatOnlyMovedALineReopensItsFinding(t *testing.T) {
	const late, early = "one()\nuse(x)\ntwo()\nlock() # FIX\n", "lock() # FIX\none()\nuse(x)\ntwo()\n"
	for name, undone := range map[string]string{"exactly": late, "with more": "import os\n" + late} {
		t.Run(name, func(t *testing.T) {
			p := open(t, nil)
			p.push(files{"a.py": late}, fault("a.py", "use(x)", "Races")).blockers(1)
			p.push(files{"a.py": early}).blockers(0)
			p.push(files{"a.py": early + "more()\n"}).blockers(0)
			p.wary = true
			p.push(files{"a.py": undone}).blockers(1)
		})
	}
}

func TestUndoingAFixThatOnlyIndentedALineReopensItsFinding(t *testing.T) {
	p := open(t, nil)
	const outside = "with lock:\n  read()\nwrite() # FIX\n"
	p.push(files{"a.py": "update()\n", "b.py": outside}, fault("a.py", "update()", "Races")).blockers(1)
	p.push(files{"b.py": "with lock:\n  read()\n  write() # FIX\n"}).blockers(0)
	p.push(files{"b.py": outside}).blockers(1)
}

func TestAStoredAnswerIsNotSoftenedByAFindingWithItsID(t *testing.T) {
	p := open(t, nil)
	grave := files{"a.py": "q = request.body\nrun(q)\n"}
	p.push(grave, fault("a.py", "run(q)", "Injects")).blockers(1)
	other := p.another()
	other.push(files{"a.py": "run(q)\n"}, fault("a.py", "run(q)", "Unclear", "severity", "minor")).blockers(0)
	other.push(grave).blockers(1)
}

func TestAStoredAnswerReopensAFixedFindingWithItsID(t *testing.T) {
	p := open(t, nil)
	bypassed := files{"a.py": "if never:\n  guard() # FIX\nrun(q)\n"}
	p.push(bypassed, fault("a.py", "run(q)", "Injects")).blockers(1)
	other := p.another()
	other.push(files{"a.py": "run(q)\n"}, fault("a.py", "run(q)", "Injects")).blockers(1)
	other.push(files{"a.py": "guard() # FIX\nrun(q)\n"}).blockers(0)
	other.push(bypassed).blockers(1)
}

func TestAWaiverCoversOnlyWhatItsMakerSaw(t *testing.T) {
	same := fault("a.py", "run(q)", "The query is not escaped")
	for name, c := range map[string]struct {
		finds    []map[string]string
		blockers int
	}{
		"the same again":     {[]map[string]string{same}, 0},
		"the same, reworded": {[]map[string]string{fault("a.py", "run(q)", "The query is never escaped")}, 0},
		"another fault":      {[]map[string]string{fault("a.py", "run(q)", "Nobody checks who calls")}, 1},
		"a second like it":   {[]map[string]string{fault("a.py", "run(q)", "The query is not bounded"), same}, 1},
		"new lines too":      {[]map[string]string{fault("a.py", "q = request.body\nrun(q)", same["title"])}, 1},
		"a misquoted line":   {[]map[string]string{fault("a.py", "q = req.body", same["title"])}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, nil)
			p.push(files{"a.py": "run(q)\n"}, same).waive()
			p.push(files{"a.py": "q = request.body\nrun(q)\n"}, c.finds...).blockers(c.blockers)
			p.push(files{"b.py": "other()\n"}).blockers(c.blockers).waive()
			p.push(files{"b.py": "another()\n"}).blockers(0)
		})
	}
}

func TestAFindingIsNotDrawnToAWaivedTwinOfItsLine(t *testing.T) {
	base := "run(q)\n" + numbered("step(%d)", 40)
	p := open(t, files{"a.py": base})
	p.push(files{"a.py": base + "run(q)\n"}, fault("a.py", "run(q)", "Injects")).waive()
	p.push(files{"a.py": "q = request.body\n" + base + "run(q)\n"}, fault("a.py", "run(q)", "Injects")).blockers(1)
}

func TestABlockerDoesNotTakeOnTheWordsOfAnAdvisory(t *testing.T) {
	p := open(t, nil)
	p.push(files{"a.py": "run(q)\n"}, fault("a.py", "run(q)", "The name is unclear", "severity", "minor"))
	p.push(files{"a.py": "run(q)\nmore()\n"}, fault("a.py", "run(q)", "Deletes every row")).blockers(1)
	if got := p.report.Blockers()[0].Title; got != "Deletes every row" {
		t.Errorf("the challenge and the author are told %q", got)
	}
}

func TestALikeTitleDoesNotHideASecondFaultFromTheRecheck(t *testing.T) {
	p := open(t, nil)
	p.push(files{"a.py": "f(a, b)\n"}, fault("a.py", "f(a, b)", "No nil check on a", "detail", "Guests have none."))
	p.push(files{"a.py": "f(a, b)\nmore()\n"}, fault("a.py", "f(a, b)", "No nil check on b", "detail", "An empty cart crashes.")).blockers(1)
	if got := p.report.Blockers()[0].Detail; !strings.Contains(got, "Guests") || !strings.Contains(got, "cart") {
		t.Errorf("the recheck is told %q", got)
	}
}

func TestAFindingKeepsItsOwnDimensionForALaxerTier(t *testing.T) {
	p := open(t, nil)
	p.policy = "default_tier: T0"
	p.push(files{"a.py": "run(q)\n"}, fault("a.py", "run(q)", "Unbounded query", "dimension", "performance"))
	p.push(files{"a.py": "run(q)\nmore()\n"}, fault("a.py", "run(q)", "Unbounded query", "dimension", "security"))
	p.policy = "default_tier: T1"
	p.push(nil).blockers(1)
}

func TestABlockerIsNotWashedInALaxFolder(t *testing.T) {
	p := open(t, nil)
	rest := numbered("step(%d)", 5)
	p.push(files{"pay.py": rest + "charge(a) # BUG\n"}, fault("pay.py", "charge(a) # BUG", "Charges twice")).blockers(1)
	p.push(files{"pay.py": gittest.Gone, "scripts/pay.py": rest + "charge(a) # BUG\n"}).blockers(0)
	p.push(files{"scripts/pay.py": rest + "charge(a)  # BUG.\n"})
	p.push(files{"scripts/pay.py": gittest.Gone, "pay.py": rest + "charge(a)  # BUG.\n"}).blockers(1)
	p.push(files{"pay.py": rest + "charge_once(a) # FIX\n"}).blockers(0)
}

func TestABlockerFollowsARenameWithNoCache(t *testing.T) {
	for name, c := range map[string]struct{ quote, more string }{"a short quote": {"eval(x)", "more()\n"}, "no quote": {"not there", ""}} {
		t.Run(name, func(t *testing.T) {
			p := open(t, nil)
			p.cache = nil
			p.push(files{"a.py": "eval(x)\n"}, fault("a.py", c.quote, "Runs input")).blockers(1)
			p.push(files{"a.py": gittest.Gone, "b.py": "eval(x)\n" + c.more}).blockers(1)
		})
	}
}

func TestABlockerComesBackWithItsCodeUnderAnotherName(t *testing.T) {
	for name, c := range map[string]struct{ line, between, back string }{
		"the file":        {"eval(x)", gittest.Gone, "eval(x)\n"},
		"the file edited": {charge, gittest.Gone, charge + "\nmore()\n"},
		"the line":        {charge, "other()\n", charge + "\nmore()\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, nil)
			p.push(files{"a.py": c.line + "\n"}, fault("a.py", c.line, "Fails")).blockers(1)
			p.push(files{"a.py": c.between}).blockers(0)
			p.push(files{"b.py": c.back}).blockers(1)
		})
	}
}

func TestManyFixedFindingsDoNotPushOutAFixedBlocker(t *testing.T) {
	p := open(t, nil)
	p.policy = "checks: [{id: no-print, forbid: 'print'}]"
	p.push(files{"a.py": "call()\n"}, fault("a.py", "call()", "Unguarded")).blockers(1)
	p.push(files{"b.py": "guard() # FIX\n"}).blockers(0)
	noise, gone := files{}, files{}
	for i := range 21 {
		name := fmt.Sprint("noise", i, ".py")
		noise[name], gone[name] = numbered(fmt.Sprint("print(", i, ", %d)"), 10), gittest.Gone
	}
	p.push(noise).blockers(210)
	p.push(gone).blockers(0)
	p.push(files{"b.py": gittest.Gone}).blockers(1)
}

func TestFindingsOnTwinLinesStayApartOverARebase(t *testing.T) {
	base, mine := numbered("step(%d)", 5), "run(q)\nbetween()\nrun(q)\n"
	p := open(t, files{"a.py": base})
	twin := fault("a.py", "run(q)", "Injects")
	p.push(files{"a.py": base + mine}, twin, twin).blockers(2)
	base = numbered("import m%d", 10) + base
	p.base = p.repo.Commit(files{"a.py": base})
	for _, pull := range []*pull{p, p.another()} {
		found := pull.push(files{"a.py": base + mine}).blockers(2).report.Blockers()
		if found[0].Line != 16 || found[1].Line != 18 {
			t.Errorf("on lines %d and %d, want 16 and 18", found[0].Line, found[1].Line)
		}
	}
}

func TestAMovedBlockerIsNotDrawnToACopy(t *testing.T) {
	rest := numbered("step(%d)", 5)
	for name, pushes := range map[string][]files{
		"that is then deleted": {{"pay.py": rest + charge + "\n", "copy.py": charge + "\n"}, {"copy.py": gittest.Gone}},
		"in a lax folder":      {{"pay.py": gittest.Gone, "docs/a.md": charge + "\n", "sale.py": charge + "\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := open(t, nil)
			p.push(files{"pay.py": charge + "\n" + rest}, fault("pay.py", charge, "Charges twice"))
			p.wary = true
			for _, change := range pushes {
				p.push(change).blockers(1)
			}
		})
	}
}
