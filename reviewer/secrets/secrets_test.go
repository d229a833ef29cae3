package secrets

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

const (
	alphanumeric = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	hexadecimal  = "0123456789abcdef"
)

// Fake secrets are assembled at run time, so that this file holds none.
func random(seed uint64, alphabet string, n int) string {
	r := rand.New(rand.NewPCG(seed, 1))
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func marker(word string) string { return "-----" + word + " RSA PRIVATE " + "KEY-----" }

var (
	pat      = "ghp_" + random(1, alphanumeric, 36)
	stripe   = "sk_" + "live_" + random(2, alphanumeric, 24)
	opaque   = "7" + random(3, alphanumeric, 31)
	checksum = random(4, hexadecimal, 40)
	uuid     = strings.Join([]string{checksum[:8], checksum[8:12], checksum[12:16], checksum[16:20], checksum[20:32]}, "-")
	appToken = "ghs_" + "123456_eyJ" + random(5, alphanumeric, 30) + ".eyJ" + random(6, alphanumeric, 900) + "." + random(7, alphanumeric+"-_", 340) + "A"
	keyBody  = random(8, alphanumeric, 64) + "\n" + random(9, alphanumeric, 64)
	pem      = marker("BEGIN") + "\n" + keyBody + "\n" + marker("END")
)

func TestFindAndMask(t *testing.T) {
	type want struct {
		rule          string
		line, endLine int
		value         string
		generic       bool
	}
	patOnLine1 := []want{{"github-pat", 1, 1, pat, false}}
	for _, c := range []struct {
		name, path, text, masked string
		want                     []want
	}{
		{name: "empty", path: "a.go"},
		{name: "ordinary code", path: "a.go", text: "token := os.Getenv(\"GITHUB_TOKEN\")\napiKey = settings.providerApiKey"},
		{"the whole file", "a", pat, "[masked]", patOnLine1},
		{"a provider's rule outranks the generic", "a.py", `token = "` + pat + `"`, `token = "[masked]"`, patOnLine1},
		{"an allow comment", "a.py", pat + " # gitleaks:allow", "[masked] # gitleaks:allow", patOnLine1},
		{"a vendored path", "vendor/github.com/x/a.go", pat, "[masked]", patOnLine1},
		{"a lock file", "yarn.lock", pat, "[masked]", patOnLine1},
		{"a path that the scanner trusts", "gitleaks.toml.py", pat, "[masked]", patOnLine1},
		{"a path that one rule trusts", "@octokit/auth-token/README.md", pat, "[masked]", patOnLine1},
		{name: "checksums", path: "ios/Podfile.lock", text: "  Datadog: " + checksum + "\n  KeychainAccess: " + checksum + "\n  sourcegraph"},
		{"the same outside a lock file", "a.yml", "Datadog: " + checksum, "Datadog: [masked]", []want{{"datadog-access-token", 1, 1, checksum, true}}},
		{"a provider's credential", "a.env", "DATADOG_API_KEY=" + checksum, "DATADOG_API_KEY=[masked]", []want{{"datadog-access-token", 1, 1, checksum, false}}},
		{"a provider's request id", "a.json", `"x-hubspot-correlation-id": "` + uuid + `"`, `"x-hubspot-correlation-id": "[masked]"`, []want{{"hubspot-api-key", 1, 1, uuid, true}}},
		{"a provider's other kind of key", "a.py", `heroku_idempotency_key = "` + uuid + `"`, `heroku_idempotency_key = "[masked]"`, []want{{"heroku-api-key", 1, 1, uuid, true}}},
		{"the same shape named as a credential", "a.js", `hubspotApiKey: "` + uuid + `"`, `hubspotApiKey: "[masked]"`, []want{{"hubspot-api-key", 1, 1, uuid, false}}},
		{"a provider's mark under any name", "a.py", `mailgun = "key-` + checksum[:32] + `"`, `mailgun = "[masked]"`, []want{{"mailgun-private-api-token", 1, 1, "key-" + checksum[:32], false}}},
		{
			"repeats", "a.py", "use(x" + opaque + ")\r\npassword = '" + opaque + "'\r\n", "use(x[masked])\r\npassword = '[masked]'\r\n",
			[]want{{genericRule, 2, 2, opaque, true}},
		},
		{
			"two on a line, in prose", "a.md", "é (" + stripe + "), " + pat + ".", "é ([masked]), [masked].",
			[]want{{"stripe-access-token", 1, 1, stripe, false}, patOnLine1[0]},
		},
		{
			"an installation token", "a.sh", "clone https://x:" + appToken + "@host", "clone https://x:[masked]@host",
			[]want{{"github-app-token", 1, 1, appToken, false}},
		},
		{
			"a private key", "a.go", "\nk := `" + pem + "` // end\nrun()", "\nk := `[masked]\n[masked]\n[masked]\n[masked]` // end\nrun()",
			[]want{{privateKeyRule, 2, 5, pem, false}},
		},
		{
			"a private key without its end", "a", marker("BEGIN") + "\n" + keyBody + "\nrun()", "[masked]\n[masked]\n[masked]\nrun()",
			[]want{{privateKeyRule, 1, 3, marker("BEGIN") + "\n" + keyBody, false}},
		},
		{
			"a private key below a quoted header", "a", marker("BEGIN") + "\nrun()\n" + pem, marker("BEGIN") + "\nrun()\n[masked]\n[masked]\n[masked]\n[masked]",
			[]want{{privateKeyRule, 3, 6, pem, false}},
		},
		{name: "markers around code hide nothing", path: "a", text: marker("BEGIN") + strings.Repeat("\nos.system(command)", 9) + marker("END")},
		{
			"neighbouring commands", "a.sh", "cur" + "l -u bob:" + opaque + " a\ncur" + "l -u eve:" + checksum + " b", "curl -u [masked] a\ncurl -u [masked] b",
			[]want{{"curl-auth-user", 1, 1, "bob:" + opaque, true}, {"curl-auth-user", 2, 2, "eve:" + checksum, true}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			lines := strings.Split(c.text, "\n")
			var got []want
			for _, s := range Find(c.path, lines) {
				got = append(got, want{s.Rule, s.Line, s.EndLine, s.Value, s.Generic})
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("found %v, want %v", got, c.want)
			}
			if c.want == nil {
				c.masked = c.text
			}
			if masked := strings.Join(Mask(c.path, lines), "\n"); masked != c.masked {
				t.Errorf("masked to %q, want %q", masked, c.masked)
			}
			if strings.Join(lines, "\n") != c.text {
				t.Error("the input was changed")
			}
		})
	}
}

func TestMaskText(t *testing.T) {
	got := MaskText("fetch failed for " + appToken + ".\n" + `{"k":"` + strings.ReplaceAll(pem, "\n", `\n`) + `"}` + "\n")
	if want := "fetch failed for [masked].\n" + `{"k":"[masked]"}` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

const ordinary = `export async function authenticate(request: Request, options: Options = {}) {
  const apiKey = request.headers.get("Authorization")?.replace(/^Bearer /, "");
  if (!apiKey) return { ok: false, error: "Missing token" };
  const environment = await prisma.environment.findFirst({ where: { apiKey }, include: { project: true } });
  logger.debug("Looked up the environment", { id: environment?.id, tasks: options.tasks.length });
  return environment ? { ok: true, environment } : { ok: false, error: "No such environment" };
}
`

func TestSecretAtTheEndOfAHugeLine(t *testing.T) {
	line := strings.Repeat(strings.ReplaceAll(ordinary, "\n", " "), 2<<20/len(ordinary))
	if got := Mask("a.js", []string{line + pat}); got[0] != line+Placeholder {
		t.Errorf("the line ends in %q", got[0][len(got[0])-60:])
	}
}

func BenchmarkFind(b *testing.B) {
	const size = 10 << 20
	fill := func(s string) string { return strings.Repeat(s, size/len(s)) }
	for _, c := range []struct{ name, text string }{
		{"source", fill(ordinary)},
		{"one line", fill(strings.ReplaceAll(ordinary, "\n", " "))},
		{"base64", random(1, alphanumeric+"+/", size)},
		{"only secrets", fill(`token="` + pat + `" `)},
	} {
		b.Run(c.name, func(b *testing.B) {
			lines := strings.Split(c.text, "\n")
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				Find("a.ts", lines)
			}
		})
	}
}
