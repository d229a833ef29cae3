package model

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	openai "github.com/sashabaranov/go-openai"
)

// The first stable version of Azure's deployment API that takes a JSON schema.
const azureAPIVersion = "2024-10-21"

// endpoint is where requests go, and what that host needs beyond the common protocol.
type endpoint struct {
	base, query       string
	azure, openRouter bool
}

func parseEndpoint(baseURL string) (endpoint, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(baseURL), openai.DefaultConfig("").BaseURL))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The URL is not quoted, since it may hold a password.
		return endpoint{}, errors.New("the model server's base URL must look like https://host/v1")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/chat/completions")
	host, query := strings.ToLower(u.Hostname()), u.Query()
	deployment := strings.Contains(u.Path, "/openai/deployments/")
	azureHost := containsAny(host, ".openai.azure.", ".cognitiveservices.azure.", ".services.ai.azure.")
	switch {
	case deployment && !query.Has("api-version"):
		query.Set("api-version", azureAPIVersion)
	case azureHost && (u.Path == "" || u.Path == "/openai"):
		u.Path = "/openai/v1"
		query.Del("api-version")
	}
	u.RawQuery, u.Fragment, u.ForceQuery = "", "", false
	return endpoint{
		base:       u.String(),
		query:      query.Encode(),
		azure:      azureHost || deployment,
		openRouter: host == "openrouter.ai" || strings.HasSuffix(host, ".openrouter.ai"),
	}, nil
}

// address adds what go-openai has no setting for.
func (e endpoint) address(req *http.Request, apiKey string) error {
	req.URL.RawQuery = e.query
	// Azure takes a key in its own header, and only an Entra token as a bearer.
	if e.azure && apiKey != "" && !strings.HasPrefix(apiKey, "eyJ") {
		req.Header.Del("Authorization")
		req.Header.Set(openai.AzureAPIKeyHeader, apiKey)
	}
	if !e.openRouter {
		return nil
	}
	// Left alone, OpenRouter drops the middle of a prompt that does not fit.
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return err
	}
	body = bytes.Replace(body, []byte("{"), []byte(`{"transforms":[],`), 1)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}
