package reviewer

import (
	"fmt"

	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/ledger"
	"github.com/tiergate/tiergate/reviewer/rules"
	"github.com/tiergate/tiergate/tiers"
)

// file is a changed file during a review.
type file struct {
	tiers.File
	source *ledger.Source
	// hideOld and hideNew keep one side of a rename from the model: a side that
	// is private, or an old side that was never held to the present tier.
	hideOld, hideNew bool
	// private means that the model may see none of it.
	private bool
	// laxer is the laxer tier of a renamed file's two names, if they differ in that.
	laxer tiers.Tier

	docs []*rules.Doc
	exam ledger.Exam
	// since is the earlier patch that the model read, if only what changed after it is due.
	since string
	// answered means that every part of it got a valid answer.
	answered bool
	// learnt means that this review has something new to store about the file.
	learnt bool
}

func (r *review) classify() {
	declared := tiers.Stricter(r.terms.Declared, r.contract.Declared())
	confirmed := tiers.ConfirmedTiers(r.terms.Decisions)
	r.Routine = r.terms.TrustedBot && r.onlyBumpsVersions()
	unconfirmed := false
	var kept []string
	for _, s := range r.sources {
		f := r.place(s)
		if t, ok := confirmed[f.Path]; ok && !f.Guarded {
			f.Tier, f.Reason = t, "confirmed by an owner"
		} else if declared > f.Tier && !f.Guarded {
			unconfirmed = true
		}
		if declared != "" && declared < f.Tier {
			if r.asksNoLess(f, declared, f.Tier) {
				f.Tier, f.Reason = declared, "declared by the author"
			} else {
				kept = append(kept, f.Path)
			}
		}
		if f.laxer > f.Tier && !r.asksNoLess(f, f.Tier, f.laxer) {
			f.AlsoTier = f.laxer
		}
		r.cover(f)
		r.files, r.byPath[f.Path] = append(r.files, f), f
	}
	if len(kept) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("The declared tier %[1]s would drop a question or rule of these files' own tier, so they keep that: %[2]s. "+
			"An owner can comment `/tiergate tier %[1]s REASON`.", declared, tiers.Some(kept)))
	}
	if unconfirmed {
		r.Notes = append(r.Notes, fmt.Sprintf("The declared tier %[1]s is laxer than these paths have. It applies once an owner comments `/tiergate tier %[1]s REASON`.", declared))
	}
}

// place classifies a file under both of its names; the stricter counts.
func (r *review) place(s *ledger.Source) *file {
	side := s.New
	if s.Deleted() {
		side = s.Old
	}
	now := r.Place(s.Path, side.Binary)
	f := &file{source: s, private: now.Private, File: tiers.File{Path: s.Path, Patch: s.Patch}}
	if s.Renamed() {
		was := r.Place(s.Old.Path, s.Old.Binary)
		f.OldPath, f.private = s.Old.Path, now.Private && was.Private
		f.hideNew = now.Private
		f.hideOld = !now.Private && (was.Private || now.Tier < was.Tier || was.Excluded != "" && now.Excluded == "")
		if was.Tier != now.Tier {
			f.laxer = max(was.Tier, now.Tier)
		}
		if was.Tier < now.Tier || was.Guarded && !now.Guarded {
			now.Tier, now.Reason = was.Tier, was.Reason
		}
		if now.Guarded = now.Guarded || was.Guarded; was.Excluded == "" {
			now.Excluded = ""
		}
	}
	f.Tier, f.Reason, f.Guarded, f.Note = now.Tier, now.Reason, now.Guarded, now.Excluded
	return f
}

// cover says how far f is to be examined. A file that is due starts as unread,
// and only an answer from the model changes that.
func (r *review) cover(f *file) {
	f.Coverage = tiers.Checked
	switch s := f.source; {
	case f.Note != "":
		f.Coverage, f.Reason, f.Note = tiers.Excluded, f.Note, ""
	case f.private:
		f.Note = "the author's notes are kept from the reviewer"
	case r.Routine:
		f.Note = "a trusted bot's version bump"
	case r.Fault != nil && r.RepairsPolicy():
		f.Note = "repairs the policy"
	case len(r.Case.Policy.Asked(f.ReviewedAt()...)) == 0:
		f.Note = fmt.Sprintf("%s has no model review", f.Tier)
	case r.terms.ChecksOnly:
		f.Due, f.Note = true, "machine checks only"
	default:
		f.Due, f.Coverage = true, tiers.Unread
		unchanged := s.Old.Blob == s.New.Blob && !f.hideOld
		if s.New.Binary && !unchanged {
			f.Note = "binary"
		} else if s.New.TooLarge && !unchanged {
			f.Note = fmt.Sprintf("larger than %d MiB", git.MaxFileBytes>>20)
		}
	}
}

// readable reports whether the model is to read f, and can.
func (f *file) readable() bool { return f.Coverage == tiers.Unread && f.Note == "" }

func (r *review) blocks(f tiers.Finding) bool {
	if in := r.byPath[f.Path]; in != nil {
		return r.Case.Policy.BlocksIn(in.File, f)
	}
	return r.Case.Policy.Blocks(tiers.T0, f)
}
