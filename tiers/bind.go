package tiers

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
)

// maxPolicyValues bounds a policy with its aliases expanded.
const maxPolicyValues = 100_000

// binder fills a Policy from YAML nodes. It stands in for the library's decoder
// because every fault must name its line, its check and the nearest valid word,
// and because an unquoted "!pattern" must be an error rather than a dropped tag.
type binder struct {
	policy  *Policy
	anchors map[string]ast.Node
	values  int
	within  string // the check being read, for errors
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

func (b *binder) fault(node ast.Node, err error) error {
	return &PolicyError{b.policy.Path, lineOf(node), b.within + err.Error()}
}

func (b *binder) resolve(node ast.Node) (ast.Node, error) {
	if b.values++; b.values > maxPolicyValues {
		return nil, b.fault(node, fmt.Errorf("the policy expands to more than %d values", maxPolicyValues))
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		value, err := b.resolve(n.Value)
		b.anchors[n.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		if target := b.anchors[n.Value.GetToken().Value]; target != nil {
			return target, nil
		}
		return nil, b.fault(node, errors.New("this is read as an unknown YAML alias; "+quoteHint))
	case *ast.TagNode:
		return nil, b.fault(node, errors.New("this is read as a YAML tag; "+quoteHint))
	case *ast.LiteralNode:
		return n.Value, nil
	}
	return node, nil
}

func (b *binder) bind(node ast.Node, into reflect.Value, key string) error {
	node, err := b.resolve(node)
	if err != nil || node.Type() == ast.NullType {
		return err
	}
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	if _, inline := node.(*ast.MappingNode); inline && into.Type() == reflect.TypeFor[Adapter]() {
		isText = false
	}
	switch kind := into.Kind(); {
	case !isText && kind == reflect.Slice:
		return b.bindList(node, into, key)
	case !isText && (kind == reflect.Struct || kind == reflect.Map):
		return b.bindMapping(node, into, key)
	}
	// An alias of a long string costs its length each time it is checked or compiled.
	b.values += len(node.GetToken().Value) / 16
	if _, ok := node.(ast.ScalarNode); !ok {
		return b.fault(node, fmt.Errorf("%s takes a single value", key))
	}
	if err := setScalar(into, node.GetToken().Value); err != nil {
		return b.fault(node, fmt.Errorf("%s: %w", key[strings.LastIndexByte(key, '.')+1:], err))
	}
	return nil
}

// bindList takes a lone value for a list of one.
func (b *binder) bindList(node ast.Node, into reflect.Value, key string) error {
	items := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		items = list.Values
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		at := fmt.Sprintf("%s[%d]", key, i)
		if item.Type() == ast.NullType {
			return b.fault(item, fmt.Errorf("%s has an empty item", key))
		}
		b.policy.lines[at] = lineOf(item)
		if err := b.bind(item, into.Index(i), at); err != nil {
			return err
		}
	}
	return nil
}

func (b *binder) bindMapping(node ast.Node, into reflect.Value, key string) error {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		return b.fault(node, fmt.Errorf("%s takes `key: value` pairs", strings.TrimSpace("the policy "+key)))
	}
	defer func(outer string) { b.within = outer }(b.within)
	for _, pair := range mapping.Values {
		if strings.EqualFold(pair.Key.GetToken().Value, "id") {
			b.within = fmt.Sprintf("check %q: ", pair.Value.GetToken().Value)
		}
	}
	if err := b.merge(mapping, into, key); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			continue
		}
		name, slot, store, err := member(into, pair.Key.GetToken().Value)
		if err == nil && seen[name] {
			err = fmt.Errorf("%s is given twice", name)
		}
		if err != nil {
			return b.fault(pair.Key, err)
		}
		seen[name] = true
		at := strings.TrimPrefix(key+"."+name, ".")
		b.policy.lines[at] = lineOf(pair.Key)
		if err := b.bind(pair.Value, slot, at); err != nil {
			return err
		}
		store()
	}
	return nil
}

// merge binds what "<<" brings in, so that the mapping's own keys then beat it
// wherever they stand, and an earlier source beats a later one.
func (b *binder) merge(mapping *ast.MappingNode, into reflect.Value, key string) error {
	for _, pair := range mapping.Values {
		if !pair.Key.IsMergeKey() {
			continue
		}
		sources := []ast.Node{pair.Value}
		if list, ok := pair.Value.(*ast.SequenceNode); ok {
			sources = list.Values
		}
		for _, source := range slices.Backward(sources) {
			if err := b.bind(source, into, key); err != nil {
				return err
			}
		}
	}
	return nil
}

// member finds the field or map entry that word names: its proper name, where
// to write its value, and what to call once that is written.
func member(of reflect.Value, word string) (name string, slot reflect.Value, store func(), err error) {
	if of.Kind() == reflect.Map {
		if of.IsNil() {
			of.Set(reflect.MakeMap(of.Type()))
		}
		key, value := reflect.New(of.Type().Key()).Elem(), reflect.New(of.Type().Elem()).Elem()
		err := setScalar(key, word)
		return key.String(), value, func() { of.SetMapIndex(key, value) }, err
	}
	var names []string
	for i := range of.NumField() {
		name := of.Type().Field(i).Tag.Get("yaml")
		if name == "" || name == "-" {
			continue
		}
		if strings.EqualFold(name, word) {
			return name, of.Field(i), func() {}, nil
		}
		names = append(names, name)
	}
	return "", of, nil, Unknown("key", word, names)
}

func setScalar(into reflect.Value, text string) error {
	if u, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return u.UnmarshalText([]byte(text))
	}
	switch into.Kind() {
	case reflect.Int:
		n, err := strconv.ParseUint(strings.ReplaceAll(text, "_", ""), 10, 62)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of 0 or more", text)
		}
		into.SetInt(int64(n))
	case reflect.Bool:
		var word string
		if err := choose(&word, "value", []byte(text), []string{"true", "false", "yes", "no"}); err != nil {
			return err
		}
		into.SetBool(word == "true" || word == "yes")
	default:
		into.SetString(text)
	}
	return nil
}
