package app

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/tiergate/tiergate/tiers"
)

// seenFile is a changed file as it was published, under its one or two names.
type seenFile struct {
	Names []string `json:"names"`
	Patch string   `json:"patch"`
}

func seenFiles(files []tiers.File) []seenFile {
	seen := make([]seenFile, len(files))
	for i, f := range files {
		seen[i] = seenFile{slices.DeleteFunc([]string{f.Path, f.OldPath}, func(name string) bool { return name == "" }), f.Patch}
	}
	return seen
}

const filesPrefix = "files/v1/"

// seenBy is the last result published before a message; for a review, the last
// on the commit that it was made on. It is nil if there is none to be had.
func (p *pull) seenBy(ctx context.Context, m message) (*Showing, []seenFile, error) {
	if p.change == nil {
		return p.failureSeenBy(m), nil, nil
	}
	present := p.change.Patches()
	change := tiers.ChangeDigest(present)
	// A review may come before any result. Its commit then tells what was seen only
	// if the base is known not to have changed since.
	early := m.commit != "" && !m.at.Before(p.state.BaseSince)
	var seen *Showing
	for _, s := range p.state.Shown {
		if !s.Failed && (m.commit == "" || m.commit == s.Head) && (!s.At.After(m.at) || early && seen == nil) {
			seen = &s
		}
	}
	switch {
	case seen == nil && early && m.commit == p.head:
		return &Showing{Head: p.head, Change: change}, seenFiles(present), nil
	case seen == nil:
		return nil, nil, nil
	case seen.Change == change:
		return seen, seenFiles(present), nil
	}
	var files []seenFile
	stored, err := p.Store.Get(ctx, []string{filesPrefix + seen.Change})
	if err != nil || json.Unmarshal(stored[filesPrefix+seen.Change], &files) != nil {
		return nil, nil, err
	}
	return seen, files, nil
}

// noteShowing remembers what is being published, for decisions to bind to.
func (p *pull) noteShowing(ctx context.Context, report tiers.Report, at time.Time) error {
	const kept = 6
	now := Showing{Head: p.head, Change: tiers.ChangeDigest(report.Files)}
	if p.change == nil {
		if !slices.ContainsFunc(report.Stops, func(s tiers.Stop) bool { return s.Reason == tiers.Failed }) {
			return nil // no other halt shows anything to decide on
		}
		now.Change, now.Failed = p.inputs(), true
	}
	for _, f := range report.Blockers() {
		now.Blockers = append(now.Blockers, f.Subject())
	}
	for _, f := range report.Advisories() {
		now.Others = append(now.Others, f.Subject())
	}
	for _, c := range report.Claims {
		now.Claims = append(now.Claims, c.Subject())
	}
	shown := p.state.Shown
	if len(shown) > 0 {
		if now.At = shown[len(shown)-1].At; reflect.DeepEqual(now, shown[len(shown)-1]) {
			return nil
		}
	}
	now.At = at
	p.state.Shown = slices.Concat(shown[max(len(shown)-kept+1, 0):], []Showing{now})
	return Remember(ctx, p.Store, filesPrefix+now.Change, seenFiles(report.Files))
}
