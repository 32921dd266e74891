package scenarios

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits of a scenario file.
const (
	maxFileBytes = 16 << 20
	maxDepth     = 32
	maxValues    = 2_000_000
)

// value is a piece of YAML: text, a list or a mapping, or with none of them nothing.
type value struct {
	line   int
	text   string
	items  []*value
	keys   []string // with items, makes it a mapping
	isList bool
}

// lineError is a problem at a line of a scenario.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return e.cause.Error() }

func (v *value) errorf(format string, args ...any) error {
	return &lineError{v.line, fmt.Errorf(format, args...)}
}

// normalize makes names equal that differ in letter case, or in "_" or " " for "-".
func normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == ' ' {
			return '-'
		}
		return r
	}, strings.ToLower(strings.TrimSpace(name)))
}

func parseTree(text []byte) (*value, error) {
	tokens, depth := lexer.Tokenize(string(text)), 0
	for _, t := range tokens { // the parser takes quadratic time in the depth
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		}
		if depth > maxDepth || t.Type == token.SequenceEntryType && t.Position.Column > 8*maxDepth {
			return nil, &lineError{t.Position.Line, fmt.Errorf("it is nested more than %d deep", maxDepth)}
		}
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, &lineError{syntax.GetToken().Position.Line, errors.New(syntax.GetMessage())}
	} else if err != nil {
		return nil, err
	}
	var root *value
	c := converter{anchors: map[string]ast.Node{}}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		if root != nil {
			return nil, &lineError{doc.Body.GetToken().Position.Line, errors.New("a file holds one scenario, and here a second begins")}
		}
		if root, err = c.convert(doc.Body, 0); err != nil {
			return nil, err
		}
	}
	if root == nil {
		return nil, &lineError{1, errors.New("the scenario is empty")}
	}
	return root, nil
}

type converter struct {
	anchors map[string]ast.Node
	values  int
}

func (c *converter) convert(node ast.Node, depth int) (*value, error) {
	v := &value{line: node.GetToken().Position.Line}
	if c.values++; c.values > maxValues || depth > maxDepth {
		return nil, v.errorf("it has more than %d values, or is nested more than %d deep", maxValues, maxDepth)
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		c.anchors[n.Name.GetToken().Value] = n.Value
		return c.convert(n.Value, depth)
	case *ast.AliasNode:
		if target := c.anchors[n.Value.GetToken().Value]; target != nil {
			return c.convert(target, depth+1)
		}
		return nil, v.errorf("no anchor is named %s", n.Value.GetToken().Value)
	case *ast.TagNode:
		return c.convert(n.Value, depth+1)
	case *ast.MappingNode:
		return v, c.addPairs(v, n.Values, depth)
	case *ast.MappingValueNode:
		return v, c.addPairs(v, []*ast.MappingValueNode{n}, depth)
	case *ast.SequenceNode:
		v.isList = true
		for _, item := range n.Values {
			converted, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			if !converted.empty() {
				v.items = append(v.items, converted)
			}
		}
	case *ast.LiteralNode:
		v.text = strings.TrimSpace(n.Value.Value)
	case *ast.NullNode:
	default:
		v.text = n.GetToken().Value
	}
	return v, nil
}

func (v *value) empty() bool { return v.text == "" && len(v.items) == 0 && !v.isList }

func (c *converter) addPairs(v *value, pairs []*ast.MappingValueNode, depth int) error {
	seen := map[string]bool{}
	for _, pair := range pairs {
		item, err := c.convert(pair.Value, depth+1)
		if err != nil {
			return err
		}
		key := normalize(pair.Key.GetToken().Value)
		if item.line = pair.Key.GetToken().Position.Line; seen[key] {
			return item.errorf("%s is given twice", key)
		}
		seen[key], v.keys, v.items = true, append(v.keys, key), append(v.items, item)
	}
	return nil
}

// each visits the pairs of a mapping.
func (v *value) each(what string, visit func(key string, item *value) error) error {
	if v.text != "" || v.isList && len(v.items) > 0 {
		return v.errorf("%s should be a mapping, such as {key: value}", what)
	}
	for i, key := range v.keys {
		if err := visit(key, v.items[i]); err != nil {
			if _, placed := errors.AsType[*lineError](err); !placed {
				err = v.items[i].errorf("%s: %w", key, err)
			}
			return err
		}
	}
	return nil
}

// list returns the items of a list. One item may stand without its list.
func (v *value) list() []*value {
	if v.isList || v.empty() {
		return v.items
	}
	return []*value{v}
}

// scalar returns text, or a list of texts with commas between them.
func (v *value) scalar() (string, error) {
	texts, err := v.texts()
	if err == nil && len(texts) == 0 {
		err = errors.New("it has no value")
	}
	return strings.Join(texts, ", "), err
}

func (v *value) texts() ([]string, error) {
	texts := []string{}
	for _, item := range v.list() {
		if item.text == "" {
			return nil, errors.New("it should be a plain value, or a list of them")
		}
		texts = append(texts, item.text)
	}
	return texts, nil
}
