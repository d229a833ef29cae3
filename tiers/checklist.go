package tiers

import "slices"

// checklists say what to look for. They go into every call, so each item must
// earn its tokens; a laxer tier asks about fewer and graver things.
var checklists = map[Dimension]map[Tier][]string{
	Security: {
		T0: {
			"untrusted input reaching SQL, a shell, HTML, a path, a fetched URL or a deserializer",
			"missing or weakened authentication, authorization or tenant scoping",
			"loose origin, redirect or token checks; weak crypto; exposed secrets",
		},
		T1: {
			"injection through partner input",
			"missing authentication; one customer reaching another's data",
			"exposed secrets",
		},
		T2: {"reachable without staff login", "injection or privilege escalation", "exposed secrets or customer data"},
		T3: {"exposed credentials", "running untrusted code or input", "destructive actions that can reach production"},
	},
	Reliability: {
		T0: {
			"wrong logic, condition, variable, unit or boundary; nil or empty values",
			"callers, stored data or contracts broken by the change",
			"swallowed errors, unawaited work, leaks, remote calls with no time-out",
			"races, partial writes, unsafe retries or migrations; tests that cannot fail",
		},
		T1: {"wrong results or crashes in normal use", "broken callers", "lost or corrupted data; swallowed errors"},
		T2: {"a main path that fails or gives wrong results", "lost or corrupted data"},
		T3: {"code or instructions that cannot work as written", "failure reported as success"},
	},
	Observability: {
		T0: {"failures that leave no log, metric or cause", "misleading logs; removed alerts or audit trails"},
		T1: {"partner-facing failures that leave no trace", "errors stripped of their cause"},
		T2: {"jobs or admin actions that fail silently"},
		T3: {"failing without saying why"},
	},
	Performance: {
		T0: {"a query or remote call per item; unbounded reads, memory or fan-out", "quadratic or blocking work on a hot path"},
		T1: {"work that grows without bound and would time out at a partner's scale"},
		T2: {"queries or jobs heavy enough to hurt production"},
		T3: {"needless work that stalls builds or tests"},
	},
	UX: {
		T0: {"missing loading, empty or error states; wrong text or visibly broken styling", "lost input, unconfirmed destruction, controls unusable by keyboard or screen reader"},
		T1: {"dead ends; errors that do not say what to do"},
		T2: {"destructive actions with no confirmation"},
		T3: {"misleading usage or help text"},
	},
	Compliance: {
		T0: {"a breach of the team's written rules", "personal data logged, over-collected or sent to third parties"},
		T1: {"a breach of the team's written rules", "customer data logged or shared"},
		T2: {"a breach of the team's written rules", "customer data exported with no record"},
		T3: {"a breach of the team's written rules", "real customer data in fixtures"},
	},
}

// Checklist is what the reviewer looks for in dimension d at tier t: the
// built-in items, then the policy's.
func (p *Policy) Checklist(t Tier, d Dimension) []string {
	return slices.Concat(checklists[d][t], p.Tiers[t].Checklist[d])
}
