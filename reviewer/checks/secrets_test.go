package checks_test

import (
	"strings"
	"testing"

	"github.com/tiergate/tiergate/tiers"
)

func TestSecrets(t *testing.T) {
	line := "auth = \"" + token + "\"\n"
	tell(t, `exclude: ["**/*.snap"]`, []story{
		{"in an excluded file", nil, files{"a.snap": "x\n" + line}, at("a.snap:2")},
		{"despite a comment", nil, files{"a.py": strings.TrimSpace(line) + " # gitleaks:allow"}, at("a.py:1")},
		{"left alone", files{"a.py": line}, files{"a.py": "x\n" + line}, nil},
		{"moved", files{"a.py": line}, files{"a.py": "x\n", "b.py": "  " + line}, nil},
		{"copied", files{"b.py": line}, files{"a.py": line, "b.py": line + "x\n"}, at("a.py:1")},
		{"replaced", files{"a.py": line}, files{"a.py": strings.Replace(line, "R8k", "Z3w", 1)}, at("a.py:1")},
	})

	body := strings.Repeat("MIIEow"+generic+"IBAAKCAQEA\n", 4)
	key := func(body string) files {
		return files{"id": "-----BEGIN RSA PRIV" + "ATE KEY-----\n" + body + "-----END RSA PRIV" + "ATE KEY-----\n"}
	}
	rotated := review(t, "", key(body), key(body+"Ab3"+generic+"\n")).Findings
	expect(t, rotated, "id:1")
	expectNoLeak(t, rotated, generic)

	found := review(t, noDelete, nil, files{
		"a.py": "api_key = \"" + generic + "\"\n" + strings.Repeat(" ", 275) + line,
		"b.py": "session.delete(\"" + generic + "\")",
	}).Findings
	expect(t, found, "a.py:1", "a.py:2", "b.py:1")
	if found[0].Severity != tiers.Minor || found[1].Severity != tiers.Critical || found[1].Dimension != tiers.Security {
		t.Errorf("findings = %+v", found)
	}
	expectNoLeak(t, found, token)
	expectNoLeak(t, found, generic)
}
