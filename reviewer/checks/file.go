package checks

import (
	"github.com/tiergate/tiergate/reviewer/checks/imports"
	"github.com/tiergate/tiergate/reviewer/checks/pattern"
	"github.com/tiergate/tiergate/reviewer/checks/source"
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// file is one version of a file. One goroutine at a time works on it.
type file struct {
	path string
	tier tiers.Tier
	git.Text
	// change is nil outside a change; old says which of its sides this is.
	change *git.File
	old    bool
	layout *layout
	// secrets are filled in by the check for them, which always runs first.
	secrets []secrets.Secret

	views
}

// views are shared by the checks of one file, and are several times its size.
type views struct {
	source  *source.File
	index   *pattern.Text
	imports []imports.Resolved
}

func (f *file) oldPath() string {
	if f.change == nil {
		return ""
	}
	return f.change.Old.Path
}

func (f *file) release() { f.views = views{} }

func (f *file) code() *source.File {
	if f.source == nil {
		f.source = source.New(f.path, f.String())
	}
	return f.source
}

// linesOf returns the lines that hold the bytes from start to end, less white space at either end.
func (f *file) linesOf(start, end int) git.Span {
	code := f.code()
	for start < end-1 && source.IsSpace(code.Text[start]) {
		start++
	}
	for start < end-1 && source.IsSpace(code.Text[end-1]) {
		end--
	}
	return git.Span{Start: code.Line(start), End: code.Line(max(start, end-1)) + 1}
}
