package app

import (
	"context"
	"strings"

	"github.com/tiergate/tiergate/templates"
	"github.com/tiergate/tiergate/tiers"
)

// buttonID names the decisions that wait, so that a click confirms only what its
// check run showed.
func (s State) buttonID() string {
	const longest = 20
	var sources []string
	for _, r := range s.Rulings {
		if r.Unconfirmed {
			sources = append(sources, r.Source)
		}
	}
	return tiers.Digest(sources...)[:longest]
}

func (p *pull) hearClicks(context.Context) error {
	for _, n := range p.notes {
		key := "click/" + tiers.Digest(n.Value, n.By)
		if n.Kind != Clicked || p.state.Heard[key] {
			continue
		}
		var confirmed []string
		current := n.Value == p.state.buttonID()
		for i, r := range p.state.Rulings {
			if current && r.Unconfirmed && strings.EqualFold(r.By, n.By) {
				p.state.Rulings[i].Unconfirmed = false
				confirmed = append(confirmed, "Confirmed: "+acknowledge(r.Decision))
			}
		}
		if len(confirmed) == 0 {
			confirmed = []string{templates.Code(n.By) + " confirmed nothing. Only the owner who made a decision can confirm it, on the latest check run."}
		}
		p.answer(key, 0, confirmed...)
	}
	return nil
}
