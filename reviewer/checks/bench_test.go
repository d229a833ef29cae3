package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer/checks"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

// fiftyChecks are the packs, layer rules and patterns of the usual shapes.
func fiftyChecks() string {
	policy := "checks:\n"
	for _, pack := range tiers.Packs {
		policy += fmt.Sprintf("  - pack: %s\n", pack)
	}
	shapes := []string{
		`forbid: 'legacy%d\.call\('`, `forbid: '\b\w+\.unsafe%d\('`, `forbid: '(?i)todo-%d\b', in: comments`,
		`forbid: '\b(eval|exec)%d\(.*\)'`, `imports: {from: src/domain, deny: src/routes/m%d.ts}`,
	}
	for i := range 50 - len(tiers.Packs) {
		policy += fmt.Sprintf("  - {id: c%d, %s}\n", i, fmt.Sprintf(shapes[i%len(shapes)], i))
	}
	return policy
}

// generated is n files of some 11 KB, each with old debt. An edited one has a new violation too.
func generated(n int, edited bool) files {
	tree := files{"package.json": `{"name": "app"}`, "tsconfig.json": `{"compilerOptions": {"paths": {"~/*": ["src/*"]}}}`}
	for i := range n {
		var b strings.Builder
		fmt.Fprintf(&b, "import { a } from '~/routes/m%d';\nimport { b } from './m%d';\nlegacy0.call(%d);\n", i, i+2, i)
		for j := range 40 {
			fmt.Fprintf(&b, ticks(`
// Loads order %[1]d-%[2]d, and evaluates the key of its owner.
export async function load%[2]d(id: string) {
  const order = await db.order.findFirst({ where: { id, shard: %[1]d } });
  logger.info("loaded an order", { id, path: ´/orders/${id}´ });
  return order.total / 100;
}
`), i, j)
			if edited && j == 20 {
				b.WriteString("logger.info(\n  `order ${id}`\n);\n")
			}
		}
		tree[fmt.Sprintf("src/%s/m%d.ts", []string{"domain", "routes"}[i%2], i)] = b.String()
	}
	return tree
}

// BenchmarkRun gives CPU time with -cpu=1.
func BenchmarkRun(b *testing.B) {
	for _, n := range []int{150, 1500} {
		b.Run(fmt.Sprintf("files=%d", n), func(b *testing.B) {
			in := input(b, fiftyChecks(), generated(n, false), generated(n, true))
			for b.Loop() {
				if found := len(must(checks.Run(b.Context(), in)).Findings); found != n+1 {
					b.Fatalf("%d findings", found)
				}
			}
		})
	}
}

func BenchmarkSweep(b *testing.B) {
	for _, n := range []int{400, 4000} {
		b.Run(fmt.Sprintf("files=%d", n), func(b *testing.B) {
			policy, tree := parse(fiftyChecks()), gittest.New(b).Tree(generated(n, false))
			for b.Loop() {
				b.SetBytes(int64(must(checks.Sweep(b.Context(), policy, policy.TierOf, tree, tree, nil)).Bytes))
			}
		})
	}
}

func BenchmarkOneLine(b *testing.B) {
	for _, kind := range []struct{ name, piece string }{
		{"violations", "legacy0.call(a,'b');x.unsafe1(`${c}`);import('../routes/m4');"},
		{"unclosed", "x=<a>`${/*[/'"},
	} {
		for _, megabytes := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/MB=%d", kind.name, megabytes), func(b *testing.B) {
				line := strings.Repeat(kind.piece, megabytes<<20/len(kind.piece)) + ";legacy0.call(a)"
				in := input(b, fiftyChecks(), nil, files{"src/domain/a.js": line})
				b.SetBytes(int64(len(line)))
				for b.Loop() {
					if result := must(checks.Run(b.Context(), in)); len(result.Findings) == 0 || len(result.Stops) > 0 {
						b.Fatalf("%d findings, stops %v", len(result.Findings), result.Stops)
					}
				}
			})
		}
	}
}
