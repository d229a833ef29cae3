package weakened

// vocabulary is a set of tokens. It outlives the reshaping of code, where lines do not.
type vocabulary map[string]bool

func (v vocabulary) add(src *source, of span) vocabulary {
	for _, token := range src.tokens(of) {
		v[token] = true
	}
	return v
}

func (t *test) vocabulary() vocabulary { return vocabulary{}.add(t.side.source(), t.span) }

func (v vocabulary) shared(other vocabulary) int {
	if len(other) < len(v) {
		v, other = other, v
	}
	n := 0
	for token := range v {
		if other[token] {
			n++
		}
	}
	return n
}

// mostlyIn reports whether other has at least the given share of v.
func (v vocabulary) mostlyIn(other vocabulary, share float64) bool {
	return len(v) > 0 && float64(v.shared(other)) >= share*float64(len(v))
}

// beyond returns what sets v apart from the usual tokens, or all of v if nothing does.
func (v vocabulary) beyond(usual vocabulary) vocabulary {
	rest := vocabulary{}
	for token := range v {
		if !usual[token] {
			rest[token] = true
		}
	}
	if len(rest) == 0 {
		return v
	}
	return rest
}

// additions are the tokens on the lines that a change adds to tests and their support code.
type additions struct {
	byFile map[*file]vocabulary
	all    vocabulary
}

func addedToTests(files []*file) additions {
	added := additions{map[*file]vocabulary{}, vocabulary{}}
	for _, f := range files {
		if !f.after.testing && !f.after.collected {
			continue
		}
		src, own := f.after.source(), vocabulary{}
		for _, lines := range f.after.edited {
			for at, token := range src.tokens(src.bytes(lines)) {
				if !f.after.isProduct(at) {
					own[token], added.all[token] = true, true
				}
			}
		}
		added.byFile[f] = own
	}
	return added
}

// carry reports whether removed code lives on in another shape: split, merged or as rows of a
// table. The whole change has more tokens to match by chance than one file, so it needs more.
func (a additions) carry(f *file, removed vocabulary) bool {
	return removed.mostlyIn(a.byFile[f], 0.65) || removed.mostlyIn(a.all, 0.85)
}
