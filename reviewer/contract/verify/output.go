package verify

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/secrets"
)

const (
	// keptBytes is far more than shownBytes so that a secret is masked whole before the cut.
	keptBytes  = 64 << 10
	shownBytes = 8 << 10
)

// output looks for expected strings in all that a command prints, and keeps only the end.
type output struct {
	mu     sync.Mutex
	unseen []string
	keep   int
	last   []byte
}

func newOutput(expect []string) *output {
	o := &output{unseen: slices.Clone(expect), keep: keptBytes}
	for _, want := range expect {
		o.keep = max(o.keep, len(want))
	}
	return o
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	from := len(o.last)
	o.last = append(o.last, data...)
	o.unseen = slices.DeleteFunc(o.unseen, func(want string) bool {
		return bytes.Contains(o.last[max(from-len(want), 0):], []byte(want))
	})
	if len(o.last) > 2*o.keep {
		o.last = append(o.last[:0], o.last[len(o.last)-o.keep:]...)
	}
	return len(data), nil
}

// missing returns the first expected string that was not printed, or true.
func (o *output) missing() (string, bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.unseen) == 0 {
		return "", true
	}
	return o.unseen[0], false
}

func (o *output) tail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := secrets.MaskText(string(o.last))
	if len(text) > shownBytes {
		text = "…" + text[len(text)-shownBytes:]
	}
	return strings.TrimRight(strings.ToValidUTF8(text, ""), "\r\n")
}
