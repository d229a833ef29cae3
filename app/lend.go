package app

import (
	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/reviewer"
)

// What follows is lent to the packages that work on a Session outside a review.

// Meter is the operator's daily token budget.
func (a *App) Meter(s Session) reviewer.Meter { return dailyMeter{&run{App: a, Session: s}} }

// EveryPage reads every page of a list.
func EveryPage[T any](page func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	return all(page)
}

// RefusedWith reports whether GitHub answered with one of the statuses, and not for a rate limit.
func RefusedWith(err error, statuses ...int) bool { return refused(err, statuses...) }
