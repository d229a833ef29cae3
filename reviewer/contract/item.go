package contract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/templates"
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

func clip(text string) string { return templates.Shorten(text, 200) }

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

// lazily keeps compiling out of start-up.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
