package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// DefaultAddress is where the dashboard is unless the operator says otherwise.
const DefaultAddress = "127.0.0.1:8081"

// Access says who may use the listener. With no Token, anyone on this machine may.
type Access struct {
	Token string
	// MetricsToken opens /metrics alone, so that a scraper need not be able to read code.
	MetricsToken string
}

// Listen opens the admin listener at an address. If that is taken and the operator
// did not choose it, a free port serves instead, so that servers can share a machine.
func (a Access) Listen(address string, chosen bool) (net.Listener, error) {
	const shortestToken = 16
	at, err := net.ResolveTCPAddr("tcp", address)
	switch {
	case err != nil:
		return nil, fmt.Errorf("TIERGATE_ADMIN_LISTEN must be HOST:PORT or off: %w", err)
	case a.Token == "" && !at.IP.IsLoopback():
		return nil, fmt.Errorf("TIERGATE_ADMIN_LISTEN %s is not a loopback address, so TIERGATE_ADMIN_TOKEN must be set", address)
	case a.Token == "" && a.MetricsToken != "":
		return nil, errors.New("TIERGATE_METRICS_TOKEN guards nothing unless TIERGATE_ADMIN_TOKEN is set")
	case a.Token != "" && len(a.Token) < shortestToken, a.MetricsToken != "" && len(a.MetricsToken) < shortestToken:
		return nil, fmt.Errorf("TIERGATE_ADMIN_TOKEN and TIERGATE_METRICS_TOKEN need at least %d characters; try `openssl rand -hex 24`", shortestToken)
	}
	listener, err := net.ListenTCP("tcp", at)
	if err != nil && !chosen {
		listener, err = net.ListenTCP("tcp", &net.TCPAddr{IP: at.IP})
	}
	if err != nil {
		return nil, fmt.Errorf("TIERGATE_ADMIN_LISTEN: %w", err)
	}
	return listener, nil
}

func (a Access) guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin") // with none at all, a form's Origin would be null
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch {
		case a.Token == "" && !local(r):
			http.Error(w, "Open this as localhost or 127.0.0.1. For another name or a proxy, set TIERGATE_ADMIN_TOKEN.", http.StatusForbidden)
		case a.Token != "" && !bears(r, a.Token) && (r.URL.Path != metricsPath || !bears(r, a.MetricsToken)):
			h.Set("WWW-Authenticate", `Basic realm="Tiergate", charset="UTF-8"`)
			http.Error(w, "Give TIERGATE_ADMIN_TOKEN as the password, with any user name, or as a bearer token.", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// local is false for a web page whose name was made to resolve to this machine,
// and for a proxy that owns up to being one.
func local(r *http.Request) bool {
	for _, header := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip"} {
		if r.Header.Get(header) != "" {
			return false
		}
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func bears(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = value
	}
	// Digests are compared so that the time does not tell the length either.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
