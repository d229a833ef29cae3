package contract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

// Item is a feature or a todo. Its text and steps are not masked.
type Item struct {
	ID    string
	Kind  tiers.ClaimKind
	Path  string
	Line  int
	Text  string
	Done  bool
	Steps []Step

	// label is the id that a feature list gives it, and wording its steps as written.
	label, wording string
	endLine        int
	file           *git.File
	// optional marks a checkbox that is no todo unless it was one before.
	optional bool
}

func (i *Item) digest() string { return tiers.Digest(string(i.Kind), i.Text, i.wording) }

// Manual reports whether running the item's commands leaves something unproved.
// The server and `tiergate verify` both ask here, so they cannot disagree.
func (i *Item) Manual() bool {
	prose := slices.ContainsFunc(i.Steps, func(s Step) bool { return s.Prose != "" || s.Command == "" })
	return prose || len(i.Steps) == 0 || i.Kind == tiers.TodoClaim && !expects(i.Steps)
}

// Claim is the item as a report shows it.
func (i *Item) Claim() tiers.Claim {
	c := tiers.Claim{
		ID: i.ID, Kind: i.Kind, Path: i.Path, Line: i.Line, Text: shown(i.Text),
		Digest: i.digest(), Manual: i.Manual(), Status: tiers.ClaimUnverified,
	}
	if !i.Done {
		c.Status, c.Manual = tiers.ClaimWithdrawn, false
		return c
	}
	for _, s := range i.Steps {
		if s.Command != "" {
			c.Commands = append(c.Commands, secrets.MaskText(s.Command))
		}
	}
	return c
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// shown masks before it cuts, since half a secret is no longer recognised.
func shown(text string) string { return clip(oneLine(secrets.MaskText(text))) }

func clip(text string) string {
	const limit = 200
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

var typeable = lazily(`^[[:alnum:]][\w.-]{0,38}$`)

// nameItems gives each an id that an owner can type: the list's own if possible.
func nameItems(items []*Item) {
	taken := map[string]int{}
	for _, item := range items {
		item.ID = item.label
		if !typeable().MatchString(item.ID) || secrets.MaskText(item.ID) != item.ID {
			item.ID = tiers.Digest(string(item.Kind), item.Path, item.Text)[:6]
		}
		key := strings.ToLower(item.ID)
		if taken[key]++; taken[key] > 1 {
			item.ID += "-" + tiers.Digest(item.Path, strconv.Itoa(taken[key]))[:4]
		}
	}
}

// pairing follows items from before a change to after it.
type pairing struct {
	before, after []*Item
	was           map[*Item]*Item
	survived      map[*Item]bool
}

// pair starts with what is the same, in its own file and then in any, so that
// reordering and moving are no change.
func pair(before, after []*Item) *pairing {
	p := &pairing{before, after, map[*Item]*Item{}, map[*Item]bool{}}
	p.inFileBy(func(i *Item) string { return i.digest() + strconv.FormatBool(i.Done) })
	p.inFileBy((*Item).digest)
	p.by((*Item).digest)
	return p
}

// by pairs, in order, the items left over that share a key. An empty key pairs nothing.
func (p *pairing) by(key func(*Item) string) {
	waiting := map[string][]*Item{}
	for _, old := range p.before {
		if !p.survived[old] {
			k := key(old)
			waiting[k] = append(waiting[k], old)
		}
	}
	delete(waiting, "")
	for _, item := range p.after {
		if p.was[item] != nil {
			continue
		}
		if k := key(item); len(waiting[k]) > 0 {
			p.was[item], p.survived[waiting[k][0]], waiting[k] = waiting[k][0], true, waiting[k][1:]
		}
	}
}

func (p *pairing) inFileBy(key func(*Item) string) {
	p.by(func(i *Item) string {
		if k := key(i); k != "" {
			return i.file.Path + "\x00" + k
		}
		return ""
	})
}

// moved reports whether item makes a claim, or takes one back.
func moved(old, item *Item) bool {
	if old == nil {
		return item.Done
	}
	return item.Done != old.Done || item.Done && item.digest() != old.digest()
}

func within(file *git.File, items []*Item) []*Item {
	for _, item := range items {
		item.file = file
	}
	return items
}

// lazily keeps compiling out of start-up.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
