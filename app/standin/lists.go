package standin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (c *call) pageSize() int {
	if size, _ := strconv.Atoi(c.query("per_page")); size > 0 {
		return min(size, 100)
	}
	return 30
}

// page renders the page of items that the request asks for and sets the Link header.
func page[T, R any](c *call, items []T, render func(T) R) []R {
	query, size := c.URL.Query(), c.pageSize()
	last := max((len(items)+size-1)/size, 1)
	number, _ := strconv.Atoi(query.Get("page"))
	number = min(max(number, 1), last+1)

	var links []string
	link := func(rel string, to int) {
		query.Set("page", strconv.Itoa(to))
		links = append(links, fmt.Sprintf("<%s%s?%s>; rel=%q", c.s.url, c.URL.EscapedPath(), query.Encode(), rel))
	}
	if number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("prev", number-1)
		link("first", 1)
	}
	if len(links) > 0 {
		c.header.Set("Link", strings.Join(links, ", "))
	}
	return each(items[min((number-1)*size, len(items)):min(number*size, len(items))], render)
}

// each never returns nil, because an empty list must go out as [] and not as null.
func each[T, R any](items []T, render func(T) R) []R {
	rendered := make([]R, len(items))
	for i, item := range items {
		rendered[i] = render(item)
	}
	return rendered
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func find[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}
