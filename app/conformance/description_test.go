// Package conformance holds the App and the stand-in GitHub to GitHub's own
// machine-readable descriptions, which come from npm and are not committed.
package conformance

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/tiergate/tiergate/app/scenario"
	"github.com/tiergate/tiergate/reviewer/tooltest"
)

func TestMain(m *testing.M) { scenario.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func octokit(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(os.Getenv("TIERGATE_TEST_NODE_MODULES"), "@octokit", path))
	tooltest.Need(t, err)
	return data
}

// description is the REST description, left unparsed but for the paths in use,
// since loading all of it takes many seconds.
type description struct {
	OpenAPI    string                                `json:"openapi"`
	Paths      map[string]json.RawMessage            `json:"paths"`
	Components map[string]map[string]json.RawMessage `json:"components"`
}

var reference = regexp.MustCompile(`"#/components/(\w+)/([^"/]+)`)

var required = regexp.MustCompile(`"required":\[[^\]]*\]`)

// load parses some paths. With partial set, no field of an object is required.
func (d description) load(templates []string, partial bool) (*openapi3.T, error) {
	part := description{d.OpenAPI, map[string]json.RawMessage{}, map[string]map[string]json.RawMessage{}}
	var follow func(json.RawMessage)
	follow = func(raw json.RawMessage) {
		for _, m := range reference.FindAllSubmatch(raw, -1) {
			kind, name := string(m[1]), string(m[2])
			if part.Components[kind] == nil {
				part.Components[kind] = map[string]json.RawMessage{}
			}
			if part.Components[kind][name] == nil {
				part.Components[kind][name] = d.Components[kind][name]
				follow(d.Components[kind][name])
			}
		}
	}
	for _, template := range templates {
		part.Paths[template] = d.Paths[template]
		follow(d.Paths[template])
	}
	data, err := json.Marshal(part)
	if err != nil {
		return nil, err
	}
	if partial {
		data = required.ReplaceAll(data, []byte(`"required":[]`))
	}
	return openapi3.NewLoader().LoadFromData(data)
}

// route finds the most literal template for a path. A last {ref}, {basehead} or {path} may hold slashes.
func (d description) route(escapedPath string) (best string, values map[string]string) {
	for template := range d.Paths {
		names, most := strings.Split(template, "/"), -1
		if strings.Contains(template, "/git/") && strings.HasSuffix(template, "{ref}") || strings.HasSuffix(template, "{basehead}") || strings.HasSuffix(template, "/contents/{path}") {
			most = len(names)
		}
		segments, found := strings.SplitN(escapedPath, "/", most), map[string]string{}
		fits := slices.EqualFunc(names, segments, func(name, segment string) bool {
			if strings.HasPrefix(name, "{") {
				found[strings.Trim(name, "{}")], _ = url.PathUnescape(segment) // the server has parsed it already
			}
			return name == segment || strings.HasPrefix(name, "{")
		})
		// "{" sorts after every letter.
		if fits && (best == "" || template < best) {
			best, values = template, found
		}
	}
	return best, values
}

// judge validates exchanges, and returns the operations among them and each distinct fault.
func (d description) judge(t *testing.T, exchanges []exchange) (operations, faults []string) {
	t.Helper()
	var inputs []*openapi3filter.RequestValidationInput
	templates := map[string]bool{}
	for _, x := range exchanges {
		template, values := d.route(x.request.URL.EscapedPath())
		if template == "" {
			t.Fatalf("GitHub has no path like %s", x.request.URL.Path)
		}
		templates[template] = true
		inputs = append(inputs, &openapi3filter.RequestValidationInput{Request: x.request, PathParams: values, Route: &routers.Route{Path: template, Method: x.request.Method}})
	}
	spec, err := d.load(slices.Collect(maps.Keys(templates)), false)
	check(t, err)
	// The stand-in leaves out the hundreds of fields that the App never reads. What it sends must fit.
	lenient, err := d.load(slices.Collect(maps.Keys(templates)), true)
	check(t, err)

	options := &openapi3filter.Options{MultiError: true, IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	for i, in := range inputs {
		x, route := exchanges[i], in.Route
		route.Spec, route.PathItem, in.Options = spec, spec.Paths.Value(route.Path), options
		if route.Operation = route.PathItem.GetOperation(route.Method); route.Operation == nil {
			t.Fatalf("GitHub has no %s %s", route.Method, route.Path)
		}
		id := route.Operation.OperationID
		operations = append(operations, id)
		in.Request.Body = io.NopCloser(bytes.NewReader(x.sent))
		for _, fault := range slices.Concat(explain(openapi3filter.ValidateRequest(t.Context(), in)), undescribed(route.Operation, x)) {
			faults = append(faults, id+" request: "+fault)
		}
		route.Spec, route.Operation = lenient, lenient.Paths.Value(route.Path).GetOperation(route.Method)
		reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: in, Status: x.status, Header: x.header, Options: options}
		for _, fault := range explain(openapi3filter.ValidateResponse(t.Context(), reply.SetBodyBytes(x.received))) {
			faults = append(faults, fmt.Sprintf("%s reply %d: %s", id, x.status, fault))
		}
	}
	slices.Sort(faults)
	return operations, slices.Compact(faults)
}

// undescribed lists the parameters and fields that GitHub would ignore in silence.
func undescribed(operation *openapi3.Operation, x exchange) (faults []string) {
	for name := range x.request.URL.Query() {
		if operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			faults = append(faults, "unknown parameter "+name)
		}
	}
	var fields map[string]json.RawMessage
	if x.request.Method != http.MethodGet && json.Unmarshal(x.sent, &fields) == nil && operation.RequestBody != nil {
		for name := range fields {
			if operation.RequestBody.Value.Content.Get("application/json").Schema.Value.Properties[name] == nil {
				faults = append(faults, "unknown field "+name)
			}
		}
	}
	return faults
}

var index = regexp.MustCompile(`(^|/)\d+`)

// explain flattens the library's errors, whose text quotes whole schemas.
func explain(err error) (faults []string) {
	switch err := err.(type) { //nolint:errorlint // It walks the chain itself.
	case nil:
	case openapi3.MultiError:
		for _, one := range err {
			faults = append(faults, explain(one)...)
		}
	case *openapi3.SchemaError:
		faults = append(faults, index.ReplaceAllString(strings.Join(err.JSONPointer(), "/"), "")+": "+err.Reason)
	default:
		if faults = explain(errors.Unwrap(err)); faults == nil {
			faults = []string{err.Error()}
		}
	}
	return faults
}
