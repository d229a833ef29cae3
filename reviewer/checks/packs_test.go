package checks_test

import "testing"

func TestStructuredLoggingPack(t *testing.T) {
	expectMarked(t, `checks: [{pack: structured-logging}]`, nil, files{
		"a.py": `logger.info(  # BAD
    f"user {user}")
get_logger().warning("user %s" % BAD)
log.error("user {}".format(BAD))
logger.info("user %s", user)
logger.info(f"nothing to fill in")
catalog.info(f"{item}")`,
		"a.ts":      ticks("this.logger.debug(´run ${BAD}´)\nlogger.info('run ' + BAD)\nlogger.info('long ' + 'text', { id: ´${a}´ })\nlogger.info(´plain´)"),
		"a.go":      "slog.Info(fmt.Sprintf(\"%s\", BAD))\nslog.Info(\"ok\", \"id\", id)",
		"a_test.go": "slog.Info(fmt.Sprintf(\"%s\", x))",
	})
}

func TestSoftDeletePack(t *testing.T) {
	expectMarked(t, `checks: [{pack: soft-delete, paths: "!jobs/purge.py"}]`, nil, files{
		"a.py": `db.session.delete(BAD[0])
User.objects.filter(id=BAD).delete()
cursor.execute("DELETE FROM BAD WHERE id = 1")
session.delete("https://example.com/1")
help = "DELETE FROM removes rows"`,
		"a.ts":              "await prisma.user.delete({ where: BAD })\ncache.delete(key)\nurl.searchParams.delete('a')",
		"jobs/purge.py":     "session.delete(row)",
		"migrations/001.py": "session.delete(row)",
	})
}

func TestLayeringPack(t *testing.T) {
	expectMarked(t, `checks: [{pack: layering}]`, nil, files{
		"src/routes/a.ts": "import '../services/b'", "src/services/b.ts": "import BAD from '../routes/a'", "src/services/b.test.ts": "import '../routes/a'",
	})
}

func TestTestsWithCodePack(t *testing.T) {
	was := files{"a/package.json": "{}", "a/x.ts": "one()\n", "a/x.test.ts": "check()\n", "b/package.json": "{}", "b/test/y.ts": "other()\n"}
	tell(t, `checks: [{pack: tests-with-code}]`, []story{
		{"code alone", was, files{"a/x.ts": "two()\n", "a/z.ts": "z()\n"}, at("a/x.ts:0")},
		{"with its test", was, files{"a/x.ts": "two()\n", "a/x.test.ts": "check(2)\n"}, nil},
		{"with another package's test", was, files{"a/x.ts": "two()\n", "b/test/y.ts": "other(2)\n"}, at("a/x.ts:0")},
		{"with a blank line in its test", was, files{"a/x.ts": "two()\n", "a/x.test.ts": "check()\n\n"}, at("a/x.ts:0")},
		{"with its test deleted", was, files{"a/x.ts": "two()\n", "a/x.test.ts": gone}, at("a/x.ts:0")},
		{"a comment", was, files{"a/x.ts": "// why\n  one()\n"}, nil},
		{"a rename", was, files{"a/x.ts": gone, "a/w.ts": "one()\n"}, nil},
		{"a deletion", was, files{"a/x.ts": gone}, nil},
	})
}

func TestAPIDocs(t *testing.T) {
	was := files{"app/api/a.py": "one()\n", "docs/api/a.md": "One\n"}
	tell(t, `checks: [{pack: api-docs}]`, []story{{"the pack", was, files{"app/api/a.py": "two()\n"}, at("app/api/a.py:0")}})

	const policy = `
tiers: {T3: {paths: app/api/a.py}}
checks: [{id: docs, when_changed: ["app/api/**"], require_changed: ["docs/api/**"]}]`
	tell(t, policy, []story{
		{"documented", was, files{"app/api/a.py": "two()\n", "docs/api/a.md": "Two\n"}, nil},
		{"removed", was, files{"app/api/a.py": gone}, at("app/api/a.py:0")},
		{"removed with its page", was, files{"app/api/a.py": gone, "docs/api/a.md": gone}, nil},
		{"on the strictest file", was, files{"app/api/a.py": "two()\n", "app/api/b.py": "b()\n"}, at("app/api/b.py:0")},
	})
	code := func(after files) string { return review(t, policy, was, after).Findings[0].Code }
	first := code(files{"app/api/a.py": "two()\n"})
	if first != code(files{"app/api/a.py": "two()\n", "README": "hi"}) || first == code(files{"app/api/a.py": "three()\n"}) {
		t.Error("a waiver must last exactly as long as the API's change stays the same")
	}
}
