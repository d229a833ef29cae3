package contract

import (
	"github.com/tiergate/tiergate/reviewer/git"
	"github.com/tiergate/tiergate/reviewer/secrets"
	"github.com/tiergate/tiergate/tiers"
)

const orWaive = " If the change is right, an owner waives this finding."

// finish fills in what all findings of the contract share.
func finish(f tiers.Finding) tiers.Finding {
	f.Source, f.Dimension, f.Severity, f.Status = tiers.FromContract, tiers.Reliability, tiers.Major, tiers.Open
	return f
}

func (c *Contract) raise(f tiers.Finding) { c.findings = append(c.findings, finish(f)) }

// raiseAt puts a finding on the first line of an item that the change touched.
func (c *Contract) raiseAt(item *Item, f tiers.Finding) {
	side := &item.file.New
	if f.Removed {
		side = &item.file.Old
	}
	f.Path, f.Line = item.file.Path, item.Line
	for line := item.Line; line <= item.endLine; line++ {
		if git.Touches(item.file.Edits, f.Removed, git.Span{Start: line - 1, End: line}) {
			f.Line = line
			break
		}
	}
	if c.masked[side] == nil {
		c.masked[side] = secrets.Mask(side.Path, side.Lines)
	}
	f.Quote = clip(c.masked[side][f.Line-1])
	c.raise(f)
}
