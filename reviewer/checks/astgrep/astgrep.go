// Package astgrep runs the ast-grep program on text that nobody has vouched for.
//
// The text goes into an empty folder under numbers, so no name that an author
// chose is ever a path there, and no ignore file or project configuration exists
// for the program to find.
package astgrep

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The bounds of one run. Each match is printed with its whole line.
const (
	timeLimit      = 2 * time.Minute
	maxOutputBytes = 256 << 20
)

// ErrMissing means that the program is not on the PATH.
var ErrMissing = errors.New("ast-grep is not installed")

// File is a text and the path that decides its language.
type File struct{ Path, Text string }

// Match is the bytes from Start up to End of one of the files.
type Match struct {
	Rule             *Rule
	File, Start, End int
	// Replacement is for the bytes from ReplaceStart up to ReplaceEnd, if the rule has a fix.
	Replacement              *string
	ReplaceStart, ReplaceEnd int
}

// TooLarge reports whether the program would pass over a text in silence.
func TooLarge(bytes, lines int) bool { return bytes > 3_000_000 && lines > 200_000 }

// The program obeys a comment with the first word in it. The second is as long, so offsets hold.
const suppression, disarmed = "ast-grep-ignore", "ast-grep-ign0re"

var plainExtension = regexp.MustCompile(`^\.[A-Za-z0-9+]{1,12}$`)

// Scan returns what the rules match, in no order. With no files it only proves that the rules load.
func Scan(ctx context.Context, rules []*Rule, files []File) ([]Match, error) {
	if len(rules) == 0 {
		return nil, nil
	}
	program, err := exec.LookPath("ast-grep")
	if err != nil {
		return nil, ErrMissing
	}
	dir, err := os.MkdirTemp("", "tiergate-ast-grep-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := layOut(dir, rules, files); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	args := []string{"scan", "--config", "sgconfig.yml", "--rule", "rules.yml", "--json=stream", "--inspect=summary", "files"}
	for _, kind := range []string{"hidden", "dot", "exclude", "global", "parent", "vcs"} {
		args = append(args, "--no-ignore="+kind)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = dir, &stderr, time.Second
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "HOME=" + dir, "NO_COLOR=1"}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("ast-grep did not start: %w", err)
	}
	defer context.AfterFunc(ctx, func() { _ = out.Close() })()
	matches, readErr := readMatches(out, rules, files)
	late := ctx.Err()
	if readErr != nil {
		cancel()
	}
	switch err := cmd.Wait(); {
	case late != nil:
		return nil, fmt.Errorf("ast-grep did not finish: %w", late)
	case readErr != nil:
		return nil, fmt.Errorf("ast-grep's answer could not be read: %w", readErr)
	case err != nil:
		return nil, fmt.Errorf("ast-grep failed (%w): %.300s", err, cause(stderr.String()))
	case !strings.Contains(stderr.String(), "skippedFileCount=0"):
		return nil, errors.New("ast-grep did not confirm that it read every file")
	}
	return matches, nil
}

func layOut(dir string, rules []*Rule, files []File) error {
	var documents [][]byte
	for i, rule := range rules {
		document, err := rule.numbered(i)
		if err != nil {
			return err
		}
		documents = append(documents, document)
	}
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(dir, name), data, 0o600) }
	errs := []error{
		os.Mkdir(filepath.Join(dir, "files"), 0o700),
		write("sgconfig.yml", []byte("ruleDirs: []\n")),
		write("rules.yml", bytes.Join(documents, []byte("\n---\n"))),
	}
	for i, f := range files {
		if ext := path.Ext(f.Path); plainExtension.MatchString(ext) && f.Text != "" {
			errs = append(errs, write("files/"+strconv.Itoa(i)+ext, readable(f.Text)))
		}
	}
	return errors.Join(errs...)
}

// readable keeps every offset. The program skips a file that is not UTF-8.
func readable(text string) []byte {
	data := []byte(strings.ReplaceAll(text, suppression, disarmed))
	for at, r := range text {
		if r == '\uFFFD' && !strings.HasPrefix(text[at:], "\uFFFD") {
			data[at] = '_'
		}
	}
	return data
}

func readMatches(out io.Reader, rules []*Rule, files []File) (matches []Match, err error) {
	type offsets struct{ Start, End int }
	limited := &io.LimitedReader{R: out, N: maxOutputBytes}
	for decoder := json.NewDecoder(limited); ; {
		var found struct {
			File, RuleID       string
			Range              struct{ ByteOffset offsets }
			Replacement        *string
			ReplacementOffsets offsets
		}
		switch err := decoder.Decode(&found); {
		case limited.N == 0:
			return nil, fmt.Errorf("it is over %d MiB", maxOutputBytes>>20)
		case errors.Is(err, io.EOF):
			return matches, nil
		case err != nil:
			return nil, err
		}
		number, _, _ := strings.Cut(filepath.Base(found.File), ".")
		file, fileErr := strconv.ParseUint(number, 10, 31)
		rule, ruleErr := strconv.ParseUint(found.RuleID, 10, 31)
		at, fix := found.Range.ByteOffset, found.ReplacementOffsets
		if fileErr != nil || ruleErr != nil || int(file) >= len(files) || int(rule) >= len(rules) ||
			max(at.End, fix.End) > len(files[file].Text) {
			return nil, errors.New("it names a rule or a place that does not exist")
		}
		if found.Replacement != nil {
			*found.Replacement = strings.ReplaceAll(*found.Replacement, disarmed, suppression)
		}
		if rules[rule].covers(files[file].Path) {
			matches = append(matches, Match{rules[rule], int(file), at.Start, at.End, found.Replacement, fix.Start, fix.End})
		}
	}
}

// cause is the last line of the program's complaint, which is the most specific.
func cause(stderr string) string {
	lines := slices.DeleteFunc(strings.Split(stderr, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "sg: ")
	})
	if len(lines) == 0 {
		return "it gave no reason"
	}
	return strings.Trim(lines[len(lines)-1], "╰▻ .")
}
