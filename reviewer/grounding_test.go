package reviewer_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/tiergate/tiergate/reviewer/git/gittest"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

const payBefore = `import os
from shop import clock


def pay(order):
    check(order)
    log(order)
`

const payAfter = `import os
from shop import clock
import json


def pay(order):
    log(order)
    order.at = clock.now()
    total = order.price * 2
    log(order)
    send(json.dumps(order))  # mailer does the rest
    mailer.flush()
`

func TestAFindingIsPlacedByItsQuote(t *testing.T) {
	t.Parallel()
	c := caseOf(t, gittest.Files{"shop/pay.py": payBefore}, gittest.Files{"shop/pay.py": payAfter, "shop/list.py": "rows()\n"})
	type said = map[string]string
	for name, test := range map[string]struct {
		said said
		want string
	}{
		"a whole line":          {said{"quote": "    total = order.price * 2"}, "shop/pay.py:9-9"},
		"part of a line":        {said{"quote": "price * 2"}, "shop/pay.py:9-9"},
		"diff marks":            {said{"quote": "+    order.at = clock.now()\r\n+  total =  order.price * 2"}, "shop/pay.py:8-9"},
		"the changed twin":      {said{"quote": "log(order)"}, "shop/pay.py:10-10"},
		"a deleted line":        {said{"quote": "check(order)", "suggestion": "x"}, "shop/pay.py:6-6 removed"},
		"a shortened path":      {said{"path": "pay.py", "quote": "mailer.flush()"}, "shop/pay.py:12-12"},
		"an invented path":      {said{"path": "other.py", "quote": "mailer.flush()"}, "shop/pay.py:12-12"},
		"an invented quote":     {said{"quote": "eval(order)", "suggestion": "x"}, "shop/pay.py:0-0"},
		"no quote":              {said{"quote": ""}, "shop/pay.py:0-0"},
		"a suggestion":          {said{"quote": "total = order.price * 2", "suggestion": "total = order.price"}, `shop/pay.py:9-9 "    total = order.price"`},
		"one for half a line":   {said{"quote": "order.price * 2", "suggestion": "order.price"}, "shop/pay.py:9-9"},
		"one that is masked":    {said{"quote": "    mailer.flush()", "suggestion": `    mailer.flush("[masked]")`}, "shop/pay.py:12-12"},
		"imported after all":    {said{"quote": "order.at = clock.now()", "absence": "undefined", "symbol": "clock"}, ""},
		"used after all":        {said{"quote": "import json", "absence": "unused", "symbol": "json"}, ""},
		"only in a comment":     {said{"quote": "mailer.flush()", "absence": "undefined", "symbol": "mailer"}, "shop/pay.py:12-12"},
		"only an import's home": {said{"quote": "mailer.flush()", "absence": "undefined", "symbol": "shop"}, "shop/pay.py:12-12"},
		"really unused":         {said{"quote": "total = order.price * 2", "absence": "unused", "symbol": "total"}, "shop/pay.py:9-9"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			finding := modeltest.Finding("shop/pay.py", "x", "", "")
			maps.Copy(finding, test.said)
			engine, _ := served(t, func(call modeltest.Call) modeltest.Reply {
				if call.Name == "findings" {
					return modeltest.JSON("findings", finding)
				}
				return modeltest.Reviewer(call)
			})
			got := ""
			for _, f := range reportOn(t, c, engine).Blockers() {
				if got += fmt.Sprintf("%s:%d-%d", f.Path, f.Line, f.EndLine); f.Removed {
					got += " removed"
				}
				if f.Suggestion != nil {
					got += fmt.Sprintf(" %q", *f.Suggestion)
				}
			}
			if got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
