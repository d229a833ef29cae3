package main

import (
	"cmp"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/tiergate/tiergate/app/admin"
	"github.com/tiergate/tiergate/app/history"
)

type adminSettings struct {
	AdminListen      string        `env:"TIERGATE_ADMIN_LISTEN" placeholder:"ADDRESS" help:"The address for the dashboard and metrics, or off. Default: 127.0.0.1:8081, or a free port if that is taken."`
	AdminToken       string        `env:"TIERGATE_ADMIN_TOKEN" placeholder:"TOKEN" help:"Their password. Required on any address but loopback."`
	AdminTokenFile   string        `env:"TIERGATE_ADMIN_TOKEN_FILE" placeholder:"FILE" help:"A file that holds it."`
	MetricsToken     string        `env:"TIERGATE_METRICS_TOKEN" placeholder:"TOKEN" help:"A second password, which opens only /metrics."`
	MetricsTokenFile string        `env:"TIERGATE_METRICS_TOKEN_FILE" placeholder:"FILE" help:"A file that holds it."`
	KeepHistory      time.Duration `env:"TIERGATE_KEEP_HISTORY" default:"2160h" help:"How long a pull request's rounds and decisions are kept after its last change; 0 keeps none."`
	KeepPrompts      time.Duration `env:"TIERGATE_KEEP_PROMPTS" default:"72h" help:"How long the text sent to the model is kept; 0 keeps none."`
	PromptMegabytes  int32         `env:"TIERGATE_PROMPT_MEGABYTES" default:"256" help:"The most of Redis that this text may take."`
}

// listenAsAdmin returns no listener if it is turned off.
func (s adminSettings) listenAsAdmin() (listener net.Listener, access admin.Access, err error) {
	if strings.EqualFold(s.AdminListen, "off") {
		return nil, access, nil
	}
	token, tokenErr := secret(s.AdminToken, s.AdminTokenFile)
	metricsToken, metricsErr := secret(s.MetricsToken, s.MetricsTokenFile)
	if err := errors.Join(tokenErr, metricsErr); err != nil {
		return nil, access, err
	}
	access = admin.Access{Token: strings.TrimSpace(token), MetricsToken: strings.TrimSpace(metricsToken)}
	if access.Token == "" && s.AdminToken+s.AdminTokenFile != "" {
		return nil, access, errors.New("TIERGATE_ADMIN_TOKEN or its file is set, but holds no token")
	}
	listener, err = access.Listen(cmp.Or(s.AdminListen, admin.DefaultAddress), s.AdminListen != "")
	return listener, access, err
}

func (s adminSettings) limits() (history.Limits, error) {
	for _, keep := range []time.Duration{s.KeepHistory, s.KeepPrompts} {
		if keep != 0 && keep < time.Second {
			return history.Limits{}, errors.New("TIERGATE_KEEP_HISTORY and TIERGATE_KEEP_PROMPTS must be 0 or at least 1s")
		}
	}
	if s.PromptMegabytes < 1 {
		return history.Limits{}, errors.New("TIERGATE_PROMPT_MEGABYTES must be at least 1; to keep no prompts, set TIERGATE_KEEP_PROMPTS=0")
	}
	return history.Limits{Keep: s.KeepHistory, KeepPrompts: min(s.KeepPrompts, s.KeepHistory), PromptBytes: int(s.PromptMegabytes) << 20}, nil
}
