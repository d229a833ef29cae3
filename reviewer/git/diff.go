package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"golang.org/x/sync/errgroup"
)

// The bounds of one change. Bytes and lines count both sides of every file; an
// empty line costs far more to hold than its one byte.
const (
	MaxFiles       = 20_000
	maxChangeBytes = 512 << 20
	maxChangeLines = 10_000_000
)

// ErrTooLarge is wrapped by the error for a change past those bounds.
var ErrTooLarge = errors.New("the change is too large to review")

// Diff reads the change from base to head, with both sides of every file.
func (r *Repo) Diff(ctx context.Context, base, head string) (*Change, error) {
	if r.fetch != nil {
		// Finding renames reads blobs, so they must be here first.
		files, err := r.list(ctx, base, head, "--no-renames")
		if err != nil {
			return nil, err
		}
		_, blobs := sides(files)
		if err := r.need(ctx, blobs); err != nil {
			return nil, err
		}
	}

	var files []*File
	var patches map[[2]string]patch
	g, ctx := errgroup.WithContext(ctx)
	g.Go(func() (err error) {
		if files, err = r.list(ctx, base, head, "--find-renames"); err != nil {
			return err
		}
		return r.fill(ctx, files)
	})
	g.Go(func() (err error) {
		patches, err = r.patches(ctx, base, head)
		return err
	})
	if err := g.Wait(); err != nil {
		return nil, err
	}
	for _, f := range files {
		f.setEdits(patches)
		f.shareLines()
	}
	slices.SortFunc(files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	return &Change{Base: base, Head: head, Files: files}, nil
}

func (r *Repo) list(ctx context.Context, base, head, renames string) ([]*File, error) {
	out, err := r.git("diff-tree", "-r", "-z", "--raw", renames, base, head).output(ctx)
	if err != nil {
		return nil, err
	}
	var files []*File
	// A record is ":oldmode newmode oldblob newblob status", then one path, or two for a rename.
	for fields := strings.Split(out, "\x00"); len(fields) > 1; {
		facts := strings.Fields(fields[0][1:])
		last := 1
		if facts[4][0] == 'R' {
			last = 2
		}
		files = append(files, &File{Path: fields[last], Old: side(fields[1], facts[0], facts[2]), New: side(fields[last], facts[1], facts[3])})
		fields = fields[last+1:]
	}
	if len(files) > MaxFiles {
		return nil, fmt.Errorf("%w: it has %d files, and the limit is %d", ErrTooLarge, len(files), MaxFiles)
	}
	return files, nil
}

func side(path, mode, blob string) Side {
	s := Side{Path: path, Entry: Entry{Mode(mode), blob}}
	switch s.Mode {
	case Absent:
		s.Path, s.Blob = "", ""
	case Submodule:
		s.Lines = []string{"Subproject commit " + blob}
	}
	return s
}

func sides(files []*File) (all []*Side, blobs []string) {
	for _, f := range files {
		for _, s := range []*Side{&f.Old, &f.New} {
			if s.hasBlob() {
				all, blobs = append(all, s), append(blobs, s.Blob)
			}
		}
	}
	return all, blobs
}

func (r *Repo) fill(ctx context.Context, files []*File) error {
	all, blobs := sides(files)
	held, lines := 0, 0
	return r.eachBlob(ctx, blobs, func(i int, text Text) error {
		text = text.At(all[i].Path)
		all[i].Text = text
		if len(text.Lines) > 0 {
			held += text.Bytes
		}
		for _, run := range text.Legible {
			held += len(run)
		}
		if lines += len(text.Lines); lines > maxChangeLines {
			return fmt.Errorf("%w: its files hold more than %d million lines", ErrTooLarge, maxChangeLines/1_000_000)
		}
		if held > maxChangeBytes {
			return fmt.Errorf("%w: its files hold more than %d MiB of text", ErrTooLarge, maxChangeBytes>>20)
		}
		return nil
	})
}

type patch struct{ edits, hunks []Edit }

// patches returns git's own hunks, keyed by the two blobs, for the files that
// exist on both sides. GitHub shows the same hunks.
func (r *Repo) patches(ctx context.Context, base, head string) (map[[2]string]patch, error) {
	patches := map[[2]string]patch{}
	err := r.git("diff-tree", "-r", "--patch", "--full-index", "--find-renames", "--diff-filter=MR", base, head).stream(ctx, func(out io.Reader) error {
		limited := &io.LimitedReader{R: out, N: maxChangeBytes}
		files, _, err := gitdiff.Parse(limited)
		if limited.N == 0 {
			return fmt.Errorf("%w: its diff is over %d MiB", ErrTooLarge, maxChangeBytes>>20)
		}
		for _, f := range files {
			if !f.IsBinary {
				patches[[2]string{f.OldOIDPrefix, f.NewOIDPrefix}] = spansOf(f.TextFragments)
			}
		}
		return err
	})
	return patches, err
}

func spansOf(fragments []*gitdiff.TextFragment) patch {
	var p patch
	for _, fragment := range fragments {
		old, now := max(int(fragment.OldPosition)-1, 0), max(int(fragment.NewPosition)-1, 0)
		p.hunks = append(p.hunks, Edit{Span{old, old + int(fragment.OldLines)}, Span{now, now + int(fragment.NewLines)}})
		editing := false
		for _, line := range fragment.Lines {
			if !editing && line.Op != gitdiff.OpContext {
				p.edits = append(p.edits, Edit{Span{old, old}, Span{now, now}})
			}
			if line.Old() {
				old++
			}
			if line.New() {
				now++
			}
			if editing = line.Op != gitdiff.OpContext; editing {
				last := &p.edits[len(p.edits)-1]
				last.Old.End, last.New.End = old, now
			}
		}
	}
	return p
}

func (f *File) setEdits(patches map[[2]string]patch) {
	whole := Edit{Span{0, len(f.Old.Lines)}, Span{0, len(f.New.Lines)}}
	p, diffed := patches[[2]string{f.Old.Blob, f.New.Blob}]
	plain := !f.Old.recoded && !f.New.recoded && !f.Old.Binary && !f.New.Binary
	// One blob can be other lines under another name; see Text.At.
	same := f.Old.Blob == f.New.Blob && whole.Old == whole.New
	switch {
	case same || whole == Edit{}:
	case f.Added() || f.Deleted():
		f.Edits = []Edit{whole}
		if plain {
			f.Hunks = f.Edits
		}
	case diffed && plain && p.fits(whole):
		f.Edits, f.Hunks = p.edits, p.hunks
	default:
		// Git takes the file for binary, so GitHub shows no lines; we still read them.
		f.Edits = Compare(f.Old.Lines, f.New.Lines)
	}
}

// fits is false where git counts a line that decoding does not, such as a lone byte order mark.
func (p patch) fits(whole Edit) bool {
	if len(p.hunks) == 0 {
		return false
	}
	last := p.hunks[len(p.hunks)-1]
	return last.Old.End <= whole.Old.End && last.New.End <= whole.New.End &&
		whole.Old.End-last.Old.End == whole.New.End-last.New.End
}
