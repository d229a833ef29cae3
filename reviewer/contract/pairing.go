package contract

import (
	"strconv"

	"github.com/tiergate/tiergate/reviewer/git"
)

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
