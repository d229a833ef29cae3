package secrets

import (
	"iter"
	"strings"
)

const slotBits = 15

// keywordIndex finds keywords in one pass, ignoring case, by a hash of their
// first three bytes. Building it takes microseconds, which an Aho-Corasick
// automaton does not.
type keywordIndex struct {
	slots   [1 << slotBits]uint16
	buckets [][]keyword // bucket 0 is the empty one
}

type keyword struct {
	word string
	rule int
}

func slot(a, b, c byte) uint32 {
	lower := uint32(a) | uint32(b)<<8 | uint32(c)<<16 | 0x202020
	return lower * 0x9E3779B1 >> (32 - slotBits)
}

func indexKeywords(rules []*rule) *keywordIndex {
	index := &keywordIndex{buckets: make([][]keyword, 1)}
	for i, r := range rules {
		for _, word := range r.Keywords {
			if len(word) > 2 {
				index.add(slot(word[0], word[1], word[2]), keyword{word, i})
				continue
			}
			for next := byte('!'); next <= '~'; next++ {
				if next|0x20 == next {
					index.add(slot(word[0], word[1], next), keyword{word, i})
				}
			}
			index.add(slot(word[0], word[1], '_'), keyword{word, i})
		}
	}
	return index
}

func (x *keywordIndex) add(slot uint32, k keyword) {
	if x.slots[slot] == 0 {
		x.slots[slot] = uint16(len(x.buckets))
		x.buckets = append(x.buckets, nil)
	}
	x.buckets[x.slots[slot]] = append(x.buckets[x.slots[slot]], k)
}

// in yields every keyword of text with its offset, in order.
func (x *keywordIndex) in(text string) iter.Seq2[int, keyword] {
	return func(yield func(int, keyword) bool) {
		for at := 0; at+2 < len(text); at++ {
			bucket := x.slots[slot(text[at], text[at+1], text[at+2])]
			if bucket == 0 {
				continue
			}
			for _, k := range x.buckets[bucket] {
				end := at + len(k.word)
				if end <= len(text) && strings.EqualFold(text[at:end], k.word) && !yield(at, k) {
					return
				}
			}
		}
	}
}
