package checks_test

import (
	"slices"
	"testing"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/tiers"
)

func TestReadSARIFAsToolsWriteIt(t *testing.T) {
	place := func(artifact string) string {
		return `"locations": [{"physicalLocation": {"artifactLocation": ` + artifact + `, "region": {"startLine": 3}}}]`
	}
	log := "\ufeff" + `{"version": "2.1.0", "runs": [{
	"tool": {"driver": {"name": "lint", "rules": [{"id": "A", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "bad {0}"}}}]},
	  "extensions": [{"rules": [{"id": "S", "properties": {"tags": ["security"], "security-severity": "9.8"}}]}]},
	"originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "ROOT"}, "ROOT": {"uri": "file:///repo/"}},
	"artifacts": [{"location": {"uri": "./listed.py"}}],
	"results": [
	  {"ruleIndex": 0, "message": {"id": "m", "arguments": ["x"]}, ` + place(`{"uri": "file:///repo/my%20file.py"}`) + `},
	  {"ruleId": "S", ` + place(`{"uri": "a.py", "uriBaseId": "SRC"}`) + `},
	  {"ruleId": "A", "level": "note", ` + place(`{"index": 0}`) + `},
	  {"ruleId": "B", ` + place(`{"uri": "file:///C:/ci/100%.py"}`) + `},
	  {"ruleId": "B", ` + place(`{"uri": "b.py", "uriBaseId": "%SRCROOT%"}`) + `},
	  {"ruleId": "A", "kind": "pass"}, {"ruleId": "A", "suppressions": [{"kind": "inSource"}]}]}]}`
	result := func(rule, path string, severity tiers.Severity, dimension tiers.Dimension, message string) checks.External {
		return checks.External{Tool: "lint", Rule: rule, Path: path, Line: 3, EndLine: 3, Severity: severity, Dimension: dimension, Message: message}
	}
	want := []checks.External{
		result("A", "my file.py", tiers.Major, tiers.Compliance, "bad x"),
		result("S", "src/a.py", tiers.Critical, tiers.Security, ""),
		result("A", "listed.py", tiers.Minor, tiers.Compliance, ""),
		result("B", "/ci/100%.py", tiers.Minor, tiers.Compliance, ""),
		result("B", "b.py", tiers.Minor, tiers.Compliance, ""),
	}
	if got, err := checks.ReadSARIF([]byte(log), "/repo"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestSARIFThatProvesNothingIsAnError(t *testing.T) {
	for _, log := range []string{
		``, `[]`, `{}`, `{"version": "1.0.0", "runs": []}`, `{"version": "2.1.0", "runs": [{"results": [`,
		`{"version": "2.1.0", "runs": [{}]}`,
		`{"version": "2.1.0", "runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}`,
		`{"version": "2.1.0", "runs": [{"results": [], "invocations": [{"toolConfigurationNotifications": [{"level": "error"}]}]}]}`,
	} {
		if _, err := checks.ReadSARIF([]byte(log), ""); err == nil {
			t.Errorf("accepted %s", log)
		}
	}
}

func TestAdoptKeepsWhatTheChangeWrote(t *testing.T) {
	change := input(t, "", files{"src/a.py": "old()\nmoved()\n", "same.py": "x\n"},
		files{"src/a.py": "old()\nif x:\n    moved()\napi_key = '" + generic + "'\n"}).Change
	result := func(path string, line int) checks.External {
		return checks.External{Tool: "lint", Rule: "R1", Path: path, Line: line, Message: "Found " + generic}
	}
	found := checks.Adopt(change, []checks.External{
		result("src/a.py", 1), result("src/a.py", 3), result("same.py", 1), result("a.py", 2), result("", 0),
		result("src/a.py", 99), result("/home/ci/work/src/a.py", 2), result("./src/a.py", 2), result("src/a.py", 0),
	})
	expect(t, found, "src/a.py:0", "src/a.py:2", "src/a.py:4")
	expectNoLeak(t, found, generic)
	if found[0].Code == "" || found[1].Rule != "lint/R1" || found[1].Quote != "if x:" {
		t.Errorf("findings = %+v", found)
	}
}
