package git_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/git/gittest"
)

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func addedLines(f *git.File) (lines []string) {
	for _, e := range f.Edits {
		lines = append(lines, e.New.Of(f.New.Lines)...)
	}
	return lines
}

func TestAwkwardNamesAndEncodingsGiveTheSameEdit(t *testing.T) {
	t.Parallel()
	forms := map[string]func(string) string{
		"crlf.py":  func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"bom.py":   func(s string) string { return "\ufeff" + s },
		"latin.py": func(s string) string { return "# caf\xe9\n" + s },
		"utf16.py": utf16,
		"nul.py":   func(s string) string { return "# \x00\n" + s },
		"open.py":  func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
	for _, name := range []string{"a b.py", `q"uote'.py`, "t\tab.py", "é.py", "`tick`.py", "pi|pe.py", "-dash.py", "x b/y b/z.py", "new\nline.py", `back\slash.py`, ":(glob)*.py"} {
		forms[name] = func(s string) string { return s }
	}
	before, after := gittest.Files{}, gittest.Files{}
	for name, form := range forms {
		before[name], after[name] = form("one()\nlast()\n"), form("one()\ntwo()\nlast()\n")
	}
	repo := gittest.New(t)
	change := repo.Diff(repo.Commit(before), repo.Commit(after))
	if len(change.Files) != len(forms) {
		t.Fatalf("%d files, want %d", len(change.Files), len(forms))
	}
	for _, f := range change.Files {
		if got := addedLines(f); forms[f.Path] == nil || !slices.Equal(got, []string{"two()"}) {
			t.Errorf("%q adds %q", f.Path, got)
		}
	}
}

func TestCodeCannotPoseAsUTF16(t *testing.T) {
	t.Parallel()
	if text := git.Decode([]byte("\xff\xfe\nrm -rf /var/lib/shop/orders /var/backups\n")); !text.Binary {
		t.Errorf("it was read as %q", text.Lines)
	}
	if text := git.Decode([]byte(utf16("// 注文を削除する前に確認する\n"))); text.String() != "// 注文を削除する前に確認する" {
		t.Errorf("real UTF-16 was read as %+v", text)
	}
}

func TestNoAttributeOrSettingChangesTheDiff(t *testing.T) {
	repo := gittest.New(t)
	body := strings.Repeat("keep()\n", 20)
	base := repo.Commit(gittest.Files{"pay.py": body + "old()\n", "from.py": "moved()\n" + body})
	head := repo.Commit(gittest.Files{
		"pay.py": body + "new()\n", "from.py": gittest.Gone, "to.py": "moved()\n" + body, ".gitattributes": "* -diff export-ignore linguist-generated\n",
	})
	clean := repo.Diff(base, head)
	if pay := clean.Files[1]; len(clean.Files) != 3 || !slices.Equal(addedLines(pay), []string{"new()"}) || len(pay.Hunks) != 1 {
		t.Fatalf("the change's own attributes hide it: %+v", pay)
	}

	repo.Git("replace", head, base)
	repo.Write(gittest.Files{".git/info/attributes": "* binary\n", ".git/everywhere": "* binary\n", ".git/order": "to.py\n", ".git/global": "[diff]\nrenameLimit = 1\n[core]\nbigFileThreshold = 1\n"})
	for key, value := range map[string]string{
		"diff.external": "true", "diff.renames": "false", "diff.context": "0", "diff.noprefix": "true", "diff.orderFile": ".git/order",
		"color.ui": "always", "core.attributesFile": filepath.Join(repo.Dir, ".git/everywhere"), "core.bigFileThreshold": "1",
	} {
		repo.Git("config", key, value)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(repo.Dir, ".git/global"))
	t.Setenv("GIT_DIFF_OPTS", "--unified=0")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'core.bigFileThreshold=1'")
	if got := repo.Diff(base, head); !reflect.DeepEqual(got, clean) {
		t.Errorf("the diff changed: %+v", got.Files[1])
	}
}

func TestAPatchAppliesHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{"a.py": "moved()\n", "pay.py": "one()\n"})
	head := repo.Commit(gittest.Files{"a.py": gittest.Gone, "b.py": "moved()\n", "pay.py": "one()\ncafé()\n"})
	patch, want := repo.Git("diff", base, head)+"\n", repo.Git("rev-parse", head+"^{tree}")
	crlf := strings.ReplaceAll(patch, "\n", "\r\n")
	local := repo.Open()
	for name, saved := range map[string]string{"clean": patch, "BOM": "\ufeff" + patch, "CRLF": crlf, "PowerShell": utf16(crlf), "no last line end": strings.TrimSpace(patch)} {
		if tree, err := local.Apply(t.Context(), base, strings.NewReader(saved)); tree != want {
			t.Errorf("%s: got the tree %q, %v", name, tree, err)
		}
	}
}

func TestReadingTheWorkTreeWritesNothingToTheRepository(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	base := repo.Commit(gittest.Files{".gitignore": "*.log\n"})
	repo.Write(gittest.Files{"new.py": "new()\n", "run.log": "noise\n"})
	state := func() string {
		index, _ := os.ReadFile(filepath.Join(repo.Dir, ".git/index"))
		return string(index) + repo.Git("count-objects")
	}
	before, local := state(), repo.Open()
	tree, err := local.WorkTree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if change, err := local.Diff(t.Context(), base, tree); err != nil || len(change.Files) != 1 || change.Files[0].Path != "new.py" || state() != before {
		t.Errorf("got %+v, %v, or the repository changed", change, err)
	}
}

func TestOnlyDeletedLinesTakeACommentOnTheOldSide(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	f := repo.Diff(repo.Commit(gittest.Files{"a": "kept\ngone\ngone too\nlast\n"}), repo.Commit(gittest.Files{"a": "kept\nlast\n"})).Files[0]
	for span, want := range map[git.Span]bool{{Start: 1, End: 3}: true, {Start: 0, End: 2}: false, {Start: 2, End: 4}: false, {Start: 0, End: 1}: false} {
		if f.InDiff(true, span) != want {
			t.Errorf("%v: want %t", span, want)
		}
	}
	if !f.InDiff(false, git.Span{Start: 0, End: 2}) {
		t.Error("context takes a comment on the new side")
	}
}
