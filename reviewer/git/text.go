package git

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes bounds a file that is read.
const MaxFileBytes = 16 << 20

// Text is a file's content.
type Text struct {
	// Lines have no line ends or byte order mark. A binary or too large file has none.
	Lines []string
	// Legible are the stretches of plain text in a binary file, where a secret may lie.
	Legible []string
	// Binary takes more than a NUL byte, or adding one would hide a file's code.
	Binary   bool
	TooLarge bool
	CRLF     bool
	Bytes    int

	recoded bool // git counts this file's lines differently
}

// Decode reads a file as people save it. It keeps no reference to data.
func Decode(data []byte) Text {
	text := Text{Bytes: len(data)}
	decoded := withoutBOM(data)
	if bytes.IndexByte(decoded, 0) >= 0 && !utf8.Valid(decoded) || posesAsUTF16(data) {
		const shortestSecret = 16
		text.Binary, text.Legible = true, legible(data, shortestSecret)
		return text
	}
	text.recoded = bytes.IndexByte(data, 0) >= 0
	if len(decoded) == 0 {
		return text
	}
	text.Lines = strings.Split(strings.TrimSuffix(string(decoded), "\n"), "\n")
	for i, line := range text.Lines {
		if bare, ok := strings.CutSuffix(line, "\r"); ok {
			text.Lines[i], text.CRLF = bare, true
		}
	}
	return text
}

// At is the text as the file at a path is read. In Markdown a lone CR ends a line.
// In code it may not, and to split there could show a command as a comment; so a
// .txt file, which may be code, is split only if it has no other line ends.
func (t Text) At(file string) Text {
	switch ext := strings.ToLower(path.Ext(file)); {
	case ext == ".md", ext == ".markdown", ext == ".txt" && len(t.Lines) == 1:
		return t.AsProse()
	}
	return t
}

// AsProse takes a lone CR for a line end too.
func (t Text) AsProse() Text {
	if slices.ContainsFunc(t.Lines, func(line string) bool { return strings.Contains(line, "\r") }) {
		t.Lines, t.CRLF, t.recoded = strings.Split(strings.ReplaceAll(t.String(), "\r", "\n"), "\n"), false, true
	}
	return t
}

// withoutBOM is data in UTF-8 if it starts with a byte order mark, and else as it is.
func withoutBOM(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded
}

// posesAsUTF16 is true of plain code behind UTF-16's mark. A shell would run it,
// while decoding would turn it into ideographs that no reviewer objects to.
func posesAsUTF16(data []byte) bool {
	const longerThanChance = 32
	marked := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	return marked && len(legible(data, longerThanChance)) > 0
}

// legible returns the runs of printable ASCII that have at least so many bytes.
func legible(data []byte, least int) (runs []string) {
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && (' ' <= data[i] && data[i] <= '~' || '\t' <= data[i] && data[i] <= '\r') {
			continue
		}
		if i-start >= least {
			runs = append(runs, string(data[start:i]))
		}
		start = i + 1
	}
	return runs
}

// String joins the lines again.
func (t Text) String() string { return strings.Join(t.Lines, "\n") }

func (r *Repo) eachBlob(ctx context.Context, blobs []string, visit func(i int, text Text) error) error {
	if len(blobs) == 0 {
		return nil
	}
	if err := r.need(ctx, blobs); err != nil {
		return err
	}
	return r.git("cat-file", "--batch=%(objectsize)", "--buffer").reading(blobs).stream(ctx, func(out io.Reader) error {
		in := bufio.NewReaderSize(out, 64<<10)
		var buffer bytes.Buffer
		for i, blob := range blobs {
			text, err := readBlob(in, &buffer)
			if err != nil {
				return fmt.Errorf("blob %s: %w", blob, err)
			}
			if err := visit(i, text); err != nil {
				return err
			}
		}
		return nil
	})
}

func readBlob(in *bufio.Reader, buffer *bytes.Buffer) (Text, error) {
	header, err := in.ReadString('\n')
	if err != nil {
		return Text{}, err
	}
	size, err := strconv.Atoi(strings.TrimSpace(header))
	if err != nil {
		return Text{}, fmt.Errorf("git answered %q", strings.TrimSpace(header))
	}
	keep := size
	if size > MaxFileBytes {
		keep = 8 << 10 // enough to tell a film from a program's source
	}
	buffer.Reset()
	buffer.Grow(keep + bytes.MinRead)
	if _, err := io.CopyN(buffer, in, int64(keep)); err != nil {
		return Text{}, err
	}
	if _, err := in.Discard(size - keep + 1); err != nil {
		return Text{}, err
	}
	text := Decode(buffer.Bytes())
	if keep < size {
		text = Text{Binary: text.Binary, TooLarge: true, Bytes: size}
	}
	return text, nil
}
