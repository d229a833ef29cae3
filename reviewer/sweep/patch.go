package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/tiers"
)

// Patch is a fix as edits to lines, so that it applies to a file whatever line
// ends a checkout gave it.
type Patch struct {
	tiers.Fix
	// seen is the whole file that the edits were made for.
	seen  []string
	edits []edit
}

// edit replaces some lines, at least one.
type edit struct {
	git.Span
	lines []string
}

func replacing(first, last int, text string) edit {
	return edit{git.Span{Start: first - 1, End: last}, git.Decode([]byte(text)).Lines}
}

var errUnseen = errors.New("the file is not as it was read, or is not valid text")

const bom = "\uFEFF"

// apply keeps every byte outside the edits, and gives new lines the ends of those they replace.
func (p Patch) apply(data []byte) ([]byte, error) {
	codec := encoding.Nop
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) {
		codec = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		codec = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	decoded, _ := codec.NewDecoder().Bytes(data) // a fault shows in the round trip
	if again, err := codec.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
		return nil, errUnseen
	}
	text, marked := strings.CutPrefix(string(decoded), bom)
	lines := slices.Collect(strings.Lines(text))
	if !slices.EqualFunc(lines, p.seen, func(line, seen string) bool { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") == seen }) {
		return nil, errUnseen
	}
	endOf := func(i int) string { return lines[i][len(p.seen[i]):] }

	var b strings.Builder
	if marked {
		b.WriteString(bom)
	}
	done := 0
	for _, e := range p.edits {
		if e.Start < done || e.Len() < 1 || e.End > len(lines) {
			return nil, errors.New("its edits overlap or lie outside the file")
		}
		b.WriteString(strings.Join(lines[done:e.Start], ""))
		between := "\n"
		if endOf(e.Start) == "\r\n" || endOf(e.Start) != "\n" && endOf(0) == "\r\n" {
			between = "\r\n"
		}
		if done = e.End; len(e.lines) > 0 {
			b.WriteString(strings.Join(e.lines, between) + endOf(e.End-1))
		}
	}
	b.WriteString(strings.Join(lines[done:], ""))
	return codec.NewEncoder().Bytes([]byte(b.String()))
}

// Write applies a repair to the work tree at dir, and returns what came of it.
// A file that was edited since it was read is left alone.
func (r Repair) Write(dir string) (tiers.Fixes, error) {
	fixes := tiers.Fixes{Kept: []tiers.Fix{}, Dropped: append([]tiers.Fix{}, r.Dropped...), Usage: r.Usage}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fixes, err
	}
	defer root.Close()
	for _, p := range r.Patches {
		if err := p.write(root); err != nil {
			p.Reason = err.Error()
			fixes.Dropped = append(fixes.Dropped, p.Fix)
		} else {
			fixes.Kept = append(fixes.Kept, p.Fix)
		}
	}
	return fixes, nil
}

// write goes through a second file, so that a full disk or a crash leaves the old one whole.
func (p Patch) write(root *os.Root) error {
	info, err := root.Lstat(p.Path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is not a plain, writable file")
	}
	data, err := root.ReadFile(p.Path)
	if err != nil {
		return err
	}
	fixed, err := p.apply(data)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s.tiergate-%d", p.Path, os.Getpid())
	draft, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(name) }()
	_, err = draft.Write(fixed)
	if err := errors.Join(err, draft.Chmod(info.Mode().Perm()), draft.Close()); err != nil {
		return err
	}
	if now, err := root.ReadFile(p.Path); err != nil || !bytes.Equal(now, data) {
		return errUnseen
	}
	return root.Rename(name, p.Path)
}
