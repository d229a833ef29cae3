package reviewer_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tiergate/tiergate/reviewer"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/tiers"
)

// BenchmarkSize reviews each shape at two sizes, ten times apart, with a model that answers at once.
func BenchmarkSize(b *testing.B) {
	for _, size := range []struct {
		name                 string
		files, lines, repeat int
	}{{"500 files", 500, 60, 1}, {"5000 files", 5000, 60, 1}, {"1 MB line", 1, 1, 40_000}, {"10 MB line", 1, 1, 400_000}} {
		b.Run(size.name, func(b *testing.B) {
			repo, files := gittest.New(b), gittest.Files{}
			for i := range size.files {
				files[fmt.Sprintf("shop/m%d/f%d.js", i%50, i)] = strings.Repeat(strings.Repeat(fmt.Sprintf("total = add(total, %04d);", i), size.repeat)+"\n", size.lines)
			}
			base, head := repo.Commit(gittest.Files{tiers.PolicyPaths[0]: "limits: {tokens_per_pr: 100000000}\n"}), repo.Commit(files)
			b.ReportAllocs()
			for b.Loop() {
				if report := reportOn(b, loadChange(b, repo, base, head), reviewer.Engine{Finder: &narrow{bytes: math.MaxInt}}); report.Verdict != tiers.Passed {
					b.Fatal(report.Stops)
				}
			}
		})
	}
}
