package tiers_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tiergate/tiergate/tiers"
)

func readDoc(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func publishedSchema(t *testing.T) *jsonschema.Resolved {
	t.Helper()
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(readDoc(t, "../docs/policy.schema.json")), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

// judgeTwice returns what the parser and the schema each make of a policy.
func judgeTwice(schema *jsonschema.Resolved, text string) (byParser, bySchema error) {
	_, byParser = tiers.ParsePolicy("example", strings.Split(text, "\n"))
	var value any
	if bySchema = yaml.Unmarshal([]byte(text), &value); bySchema == nil {
		bySchema = schema.Validate(value)
	}
	return byParser, bySchema
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	t.Parallel()
	schema, err := tiers.Schema()
	if err != nil {
		t.Fatal(err)
	}
	if string(schema) != readDoc(t, "../docs/policy.schema.json") {
		t.Fatal("run: go run ./cmd/tiergate schema > docs/policy.schema.json")
	}
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	t.Parallel()
	schema := publishedSchema(t)
	for text, valid := range map[string]bool{
		"# nothing yet": true, "checks:": true, "exclude: '*.snap'": true, "tiers: {T2: {dimensions: {ux: off}}}": true,
		"checks: {pack: layering}": true, "checks: [{id: a, layers: [api, [core, db]]}]": true, "contract: {adapter: trip}": true,

		"teirs: {}": false, "tiers: {T4: {}}": false, "tiers: {T0: {path: [a]}}": false, "default_tier: T9": false,
		"tiers: {T0: {dimensions: {securty: major}}}": false, "tiers: {T0: {dimensions: {ux: high}}}": false,
		"tiers: {T0: {approvals: -1}}": false, "mode: observ": false, "solo: maybe": false, "limits: {rounds: 0}": false,
		"checks: [{id: a, forbidd: x}]": false, "checks: [{pack: soft_delete}]": false, "checks: [{id: a, forbid: x, in: [comment]}]": false,
		"evidence: [{check: e2e, deadline: 60}]": false, "contract: {adapter: tirp}": false, "contract: {adapter: {pahts: {}}}": false,
		"contract: {require: {T0: [plans]}}": false,
	} {
		if byParser, bySchema := judgeTwice(schema, text); (byParser == nil) != valid || (bySchema == nil) != valid {
			t.Errorf("%s: want valid = %v; the parser says %v, the schema %v", text, valid, byParser, bySchema)
		}
	}
}

var (
	yamlBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```")
	checkList = regexp.MustCompile(`^\s*- \{?(id|pack):`)
	topKey    = regexp.MustCompile(`(?m)^\w+:`)
)

// A block is a policy if it has any of a policy's top keys, or is a list of checks. Workflows and Helm values have none.
func TestPolicyExamplesInTheDocsAreValid(t *testing.T) {
	t.Parallel()
	schema := publishedSchema(t)
	pages, _ := filepath.Glob("../docs/*.md")
	readme, _ := filepath.Glob("../README.md")
	tried := 0
	for _, page := range append(pages, readme...) {
		for _, block := range yamlBlock.FindAllStringSubmatch(readDoc(t, page), -1) {
			text, isPolicy := strings.ReplaceAll("\n"+block[2], "\n"+block[1], "\n"), false
			if checkList.MatchString(text) {
				text = "checks:" + text
			}
			for _, key := range topKey.FindAllString(text, -1) {
				isPolicy = isPolicy || schema.Schema().Properties[strings.TrimSuffix(key, ":")] != nil
			}
			if !isPolicy {
				continue
			}
			tried++
			if byParser, bySchema := judgeTwice(schema, text); byParser != nil || bySchema != nil {
				t.Errorf("%s:%s\nthe parser says %v\nthe schema says %v", page, text, byParser, bySchema)
			}
		}
	}
	if tried < 10 {
		t.Errorf("found only %d examples", tried)
	}
}

func TestPolicyPageNamesEveryKey(t *testing.T) {
	t.Parallel()
	page, schema := readDoc(t, "../docs/policy.md"), publishedSchema(t).Schema()
	for _, object := range []*jsonschema.Schema{schema, schema.Definitions["TierPolicy"], schema.Definitions["Limits"]} {
		for key := range object.Properties {
			if !regexp.MustCompile(fmt.Sprintf("[`.]%s[`.]", key)).MatchString(page) {
				t.Errorf("docs/policy.md lacks the key %s", key)
			}
		}
	}
}
