//go:build unix

package faults

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tiergate/tiergate/app/standin"
	"github.com/tiergate/tiergate/reviewer/model/modeltest"
)

// count notes that a fault really happened.
func (h *harness) count(what string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts[what]++
}

func (h *harness) takeTrap(at stage) (trap, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.traps, func(t trap) bool { return t.at == at })
	if i < 0 {
		return trap{}, false
	}
	t := h.traps[i]
	h.traps = slices.Delete(h.traps, i, i+1)
	h.counts[t.String()]++
	return t, true
}

func (t trap) String() string {
	if t.freeze {
		return "freeze"
	}
	return "kill at " + string(t.at)
}

// fault is one disturbance. It is counted under its name when it strikes.
type fault struct {
	name string
	arm  func()
}

// deck is one of each fault, in the seed's order.
func (h *harness) deck() []fault {
	var deck []fault
	add := func(name string, arm func()) { deck = append(deck, fault{name, arm}) }
	setTrap := func(t trap) {
		add(t.String(), func() {
			if t.at == "token" {
				h.GitHub.ExpireTokens()
			}
			h.mu.Lock()
			defer h.mu.Unlock()
			h.traps = append(h.traps, t)
		})
	}
	for _, at := range stages {
		setTrap(trap{at: at, after: h.dice.IntN(3) > 0})
	}
	setTrap(trap{at: stages[1+h.dice.IntN(len(stages)-1)], freeze: true})

	atGitHub := func(name string, f standin.Fault) {
		f.Do = func() { h.count(name) }
		add(name, func() { h.disarm = append(h.disarm, h.GitHub.Inject(f)) })
	}
	api := func(r standin.Request) bool { return !r.Git }
	atGitHub("GitHub 5xx", standin.Fault{Match: api, Status: 500 + h.dice.IntN(4), Times: 3})
	atGitHub("git 5xx", standin.Fault{Match: func(r standin.Request) bool { return r.Git }, Status: http.StatusServiceUnavailable})
	atGitHub("primary limit", standin.Fault{Match: api, Limit: standin.PrimaryLimit, RetryAfter: time.Second})
	atGitHub("secondary limit", standin.Fault{Match: api, Limit: standin.SecondaryLimit, RetryAfter: time.Second})
	atGitHub("502 after a review", standin.Fault{Match: standin.Matching(http.MethodPost, "/reviews"), After: true, Status: http.StatusBadGateway})
	atGitHub("502 after a write", standin.Fault{Match: func(r standin.Request) bool { return r.Write }, After: true, Status: http.StatusBadGateway, Times: 2})
	add("expired token", func() { h.GitHub.ExpireTokens(); h.count("expired token") })
	add("Redis restart", func() {
		h.Redis.Stop()
		time.Sleep(200 * time.Millisecond)
		h.Redis.Restart()
		h.count("Redis restart")
	})
	for _, name := range []string{"model hang", "model 429", "model garbage", "body edit"} {
		add(name, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.moods = append(h.moods, name)
			if name == "model garbage" { // enough to outlast the client's own retry
				h.moods = append(h.moods, name, name)
			}
		})
	}
	h.dice.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

var pullInPrompt = regexp.MustCompile(`step_(\d+)_`)

// answer is the model.
func (h *harness) answer(call modeltest.Call) modeltest.Reply {
	var mood string
	h.mu.Lock()
	if len(h.moods) > 0 && call.Name == "findings" {
		mood, h.moods = h.moods[0], h.moods[1:]
		h.counts[mood]++
	}
	pulls := h.pulls
	h.mu.Unlock()
	switch mood {
	case "model hang":
		<-call.Done
	case "model 429":
		return modeltest.Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}}
	case "model garbage":
		return modeltest.Reply{Content: "Looks good to me! {{{"}
	case "body edit":
		if i, _ := strconv.Atoi(pullInPrompt.FindStringSubmatch(call.User)[1]); i < len(pulls) {
			pulls[i].edit(h.T)
		}
	}
	return modeltest.Reviewer(call)
}

// balance is the load balancer, and a bad one: it drops, repeats and delays deliveries.
func (h *harness) balance(dice *rand.Rand) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		// GitHub sends one delivery at a time, so the dice are not shared.
		header, first, fate, delay := r.Header.Clone(), dice.IntN(len(h.replicas)), dice.IntN(10), time.Duration(dice.IntN(1500))*time.Millisecond
		send := func(after time.Duration) {
			h.inTransit.Go(func() { time.Sleep(after); h.forward(first, header, body) })
		}
		h.count("deliveries")
		switch fate {
		case 0:
			h.count("dropped delivery")
		case 1:
			h.count("repeated delivery")
			send(0)
			send(delay)
		case 2:
			h.count("late delivery")
			send(delay)
		default:
			send(0)
		}
		w.WriteHeader(http.StatusAccepted)
	}
}

func (h *harness) forward(first int, header http.Header, body []byte) {
	for i := range h.replicas {
		process := h.replicas[(first+i)%len(h.replicas)].running()
		if process == nil {
			continue
		}
		req, _ := http.NewRequest(http.MethodPost, process.URL+"/webhook", bytes.NewReader(body))
		req.Header = header.Clone()
		if resp, err := (&http.Client{Timeout: 10 * time.Second}).Do(req); err == nil {
			_ = resp.Body.Close()
			h.count(fmt.Sprint("answered ", resp.StatusCode))
			return
		}
	}
	h.count("unanswered delivery")
}
