package model

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

// recorder stands in for the network, so that no named host is contacted.
type recorder struct {
	req  *http.Request
	body []byte
}

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	r.req, r.body = req, body
	return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody}, errors.Join(err, req.Body.Close())
}

func TestEndpoints(t *testing.T) {
	for _, c := range []struct{ base, url, keyHeader, bodyStart string }{
		{"", "https://api.openai.com/v1/chat/completions", "Authorization", `{"model"`},
		{"http://llm.test/v1/chat/completions/", "http://llm.test/v1/chat/completions", "Authorization", `{"model"`},
		{"https://a.openai.azure.com/", "https://a.openai.azure.com/openai/v1/chat/completions", "api-key", `{"model"`},
		{"https://gw.test/openai/deployments/d", "https://gw.test/openai/deployments/d/chat/completions?api-version=2024-10-21", "api-key", `{"model"`},
		{"https://gw.test/openai/deployments/d?api-version=x", "https://gw.test/openai/deployments/d/chat/completions?api-version=x", "api-key", `{"model"`},
		{"https://openrouter.ai/api/v1", "https://openrouter.ai/api/v1/chat/completions", "Authorization", `{"transforms":[],"model"`},
	} {
		client, sent := connect(t, c.base), &recorder{}
		client.http.Transport = sent
		mustFail(t, client, question, Rejected)
		if sent.req.URL.String() != c.url || !strings.HasSuffix(sent.req.Header.Get(c.keyHeader), apiKey) {
			t.Errorf("%s: went to %s with %v", c.base, sent.req.URL, sent.req.Header)
		}
		if !json.Valid(sent.body) || !strings.HasPrefix(string(sent.body), c.bodyStart) || sent.req.ContentLength != int64(len(sent.body)) {
			t.Errorf("%s: sent %s as %d bytes", c.base, sent.body, sent.req.ContentLength)
		}
	}
}

func TestBadConfig(t *testing.T) {
	for _, config := range []Config{{}, {Model: "m", BaseURL: "llm.test:80"}, {Model: "m", APIKey: "a\nb"}, {Model: "m", Timeout: -1}} {
		if _, err := New(config); err == nil {
			t.Errorf("%+v was accepted", config)
		}
	}
}
