package tiers

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// SchemaURL is where editors find what Schema returns.
const SchemaURL = "https://raw.githubusercontent.com/tiergate/tiergate/main/docs/policy.schema.json"

// Schema describes the policy file as JSON Schema, from the types that it is
// read into. It takes words in their usual letter case only.
func Schema() ([]byte, error) {
	d := describer{named: map[string]*jsonschema.Schema{}}
	s := d.object(reflect.TypeFor[Policy]())
	s.Definitions = d.named
	s.Schema, s.ID, s.Title = "http://json-schema.org/draft-07/schema#", SchemaURL, "Tiergate policy"
	text, err := json.MarshalIndent(s, "", "  ")
	return append(text, '\n'), errors.Join(d.err, err)
}

// describer walks the types as binder does. A key or a word list that it has
// not been told of is an error, so neither can be left out of the schema.
type describer struct {
	named map[string]*jsonschema.Schema
	err   error
}

func (d *describer) of(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == "" {
		return d.describe(t)
	}
	d.named[t.Name()] = d.describe(t)
	return &jsonschema.Schema{Ref: "#/definitions/" + t.Name()}
}

func (d *describer) describe(t reflect.Type) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[Adapter]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{oneOf(slices.Sorted(maps.Keys(adapters))), d.object(t)}}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return d.text(t)
	}
	switch t.Kind() {
	case reflect.Slice:
		// A lone value is a list of one, and a key whose items are commented out is a list of none.
		return &jsonschema.Schema{If: &jsonschema.Schema{Types: []string{"array", "null"}}, Then: &jsonschema.Schema{Items: d.of(t.Elem())}, Else: d.of(t.Elem())}
	case reflect.Map:
		s := closedObject()
		for _, word := range d.text(t.Key()).Enum {
			s.PropertyOrder = append(s.PropertyOrder, fmt.Sprint(word))
			s.Properties[fmt.Sprint(word)] = d.of(t.Elem())
		}
		return s
	case reflect.Struct:
		return d.object(t)
	case reflect.Int:
		return &jsonschema.Schema{Type: "integer", Minimum: new(0.0)}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	}
	return &jsonschema.Schema{Type: "string"}
}

func closedObject() *jsonschema.Schema {
	return &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

func (d *describer) object(t reflect.Type) *jsonschema.Schema {
	s := closedObject()
	for field := range t.Fields() {
		key := field.Tag.Get("yaml")
		if key == "" || key == "-" {
			continue
		}
		property := d.of(field.Type)
		if property.Description = keyHelp[t.Name()][key]; property.Description == "" {
			d.err = errors.Join(d.err, fmt.Errorf("keyHelp lacks the key %s of %s", key, t.Name()))
		}
		if t == reflect.TypeFor[Limits]() {
			property.Minimum = new(1.0)
		}
		s.Properties[key], s.PropertyOrder = property, append(s.PropertyOrder, key)
	}
	return s
}

func oneOf(words []string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, word := range words {
		s.Enum = append(s.Enum, word)
	}
	return s
}

// text describes a type that parses itself. A list of words is learnt from the
// type's own refusal of a wrong one, so the schema has no second copy of it.
func (d *describer) text(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[Duration]():
		return &jsonschema.Schema{Type: "string", Pattern: `^(([0-9.]+(ms|s|m|h))+|[0-9]+d)$`}
	case reflect.TypeFor[Glob](), reflect.TypeFor[Pattern](), reflect.TypeFor[Owner]():
		return &jsonschema.Schema{Type: "string", MinLength: new(1)}
	}
	refusal, listed := errors.AsType[unknownWord](setScalar(reflect.New(t).Elem(), ""))
	if !listed {
		d.err = errors.Join(d.err, fmt.Errorf("the schema does not know what text a %s takes", t.Name()))
	}
	return oneOf(refusal.valid)
}
