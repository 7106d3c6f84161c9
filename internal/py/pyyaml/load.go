// Package pyyaml reads and writes YAML as PyYAML does on libyaml: with the types of YAML 1.1, and
// in its layout.
package pyyaml

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// Dialect is one program's way to read YAML.
type Dialect int

const (
	// Salt reads 0644 as 644, leaves dates as text, and refuses a duplicate key.
	Salt Dialect = iota
	// Reclass is PyYAML's safe loader: 0644 is 420, dates are dates, and the last duplicate wins.
	Reclass
	// Heat is Reclass, but leaves dates as text.
	Heat
)

// MaxAliasValues is how many values the aliases of one document may expand to. A text counts once
// more for each bytesPerValue bytes.
const MaxAliasValues = 500_000

const bytesPerValue = 128

// Load reads the only document of src; an empty one is None. The result is a tree that the caller
// owns: each alias gives a fresh copy, so no list or dict occurs in it twice. Every entry and item
// has its place, and no dict is Ordered. An error is a *diag.Error.
func Load(src *diag.Source, dialect Dialect) (value.Value, error) {
	root, err := parse(src)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return value.None, nil
	}
	l := loader{src: src, dialect: dialect}
	return l.load(root)
}

type loader struct {
	src     *diag.Source
	dialect Dialect
	depth   int
	anchors map[string]*yaml.Node
	// aliases holds those being expanded, outermost first.
	aliases  []*yaml.Node
	expanded int
}

func (l *loader) errorf(node *yaml.Node, format string, operands ...any) *diag.Error {
	return diag.Errorf(l.src.AtColumn(node.Line, node.Column), format, operands...)
}

func (l *loader) load(node *yaml.Node) (value.Value, error) {
	if err := l.admit(node); err != nil {
		return nil, err
	}
	switch node.Kind {
	case yaml.ScalarNode:
		return l.scalar(node)
	case yaml.AliasNode:
		return l.alias(node)
	}
	l.depth++
	if l.depth > value.MaxDepth {
		return nil, l.errorf(node, "%w", value.ErrTooDeep)
	}
	loaded, err := l.collection(node)
	l.depth--
	return loaded, err
}

// admit charges a node that an alias repeats to the limit, and records the anchor of any other.
func (l *loader) admit(node *yaml.Node) error {
	if len(l.aliases) > 0 {
		l.expanded += 1 + len(node.Value)/bytesPerValue
		if l.expanded > MaxAliasValues {
			return l.errorf(l.aliases[0], "aliases expand to more than the limit of %d values", MaxAliasValues)
		}
		return nil
	}
	if node.Anchor == "" {
		return nil
	}
	if first := l.anchors[node.Anchor]; first != nil {
		return l.errorf(node, "duplicate anchor &%s", node.Anchor).Note("first defined at " + l.src.At(first.Line).String())
	}
	if l.anchors == nil {
		l.anchors = map[string]*yaml.Node{}
	}
	l.anchors[node.Anchor] = node
	return nil
}

func (l *loader) alias(node *yaml.Node) (value.Value, error) {
	if slices.Contains(l.aliases, node) {
		return nil, l.errorf(node, "the alias *%s stands inside its own anchor", node.Value)
	}
	l.aliases = append(l.aliases, node)
	loaded, err := l.load(node.Alias)
	l.aliases = l.aliases[:len(l.aliases)-1]
	return loaded, err
}

func (l *loader) collection(node *yaml.Node) (value.Value, error) {
	if word := danglingColon(node); word != nil {
		return nil, l.errorf(word, "invalid YAML: within brackets, %q needs quotes, or a space after its colon", word.Value)
	}
	if node.Kind == yaml.SequenceNode {
		switch node.Tag {
		case tagSeq:
			return l.list(node)
		case tagOmap, tagPairs:
			return l.pairs(node)
		}
		return nil, l.errorf(node, "the tag %s is not supported on a list", node.Tag)
	}
	switch {
	case node.Tag == tagMap, node.Tag == tagOmap && l.dialect == Salt:
		return l.dict(node)
	case node.Tag == tagSet:
		return l.set(node)
	}
	return nil, l.errorf(node, "the tag %s is not supported on a mapping", node.Tag)
}

// danglingColon finds the likes of {key:}, which libyaml refuses and yaml.v3 takes for the text "key:".
func danglingColon(node *yaml.Node) *yaml.Node {
	if node.Style&yaml.FlowStyle == 0 {
		return nil
	}
	for i, child := range node.Content {
		hasValue := node.Kind == yaml.MappingNode && i%2 == 0 && node.Content[i+1].Tag != tagNull
		if child.Style == 0 && strings.HasSuffix(child.Value, ":") && !hasValue {
			return child
		}
	}
	return nil
}

func (l *loader) list(node *yaml.Node) (*value.List, error) {
	list := &value.List{Items: make([]value.Value, len(node.Content)), Places: make([]diag.Pos, len(node.Content))}
	for i, child := range node.Content {
		item, err := l.load(child)
		if err != nil {
			return nil, err
		}
		list.Items[i], list.Places[i] = item, l.src.AtColumn(child.Line, child.Column)
	}
	return list, nil
}

func (l *loader) pairs(node *yaml.Node) (*value.List, error) {
	list, err := l.list(node)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Dict)
		if pair.Len() != 1 {
			return nil, l.errorf(node.Content[i], "each item of %s must be a mapping with one key", node.Tag)
		}
		list.Items[i] = value.NewTuple(pair.Entries()[0].Key, pair.Entries()[0].Value)
	}
	return list, nil
}

func (l *loader) set(node *yaml.Node) (*value.Set, error) {
	dict, err := l.dict(node)
	if err != nil {
		return nil, err
	}
	members, err := value.Items(dict)
	return value.NewSet(members...), err
}

func (l *loader) dict(node *yaml.Node) (*value.Dict, error) {
	dict := value.DictOf(make([]value.Entry, 0, len(node.Content)/2))
	var inherited []value.Entry
	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if keyNode.Tag == tagMerge {
			entries, err := l.mergeSources(valueNode)
			if err != nil {
				return nil, err
			}
			inherited = append(inherited, entries...)
			continue
		}
		key, err := l.key(keyNode)
		if err != nil {
			return nil, err
		}
		item, err := l.load(valueNode)
		if err != nil {
			return nil, err
		}
		entry := value.Entry{Key: key, Value: item, Pos: l.src.AtColumn(keyNode.Line, keyNode.Column)}
		if l.dialect == Salt {
			if first := dict.Entry(key); first.Key != nil {
				return nil, duplicateKey(first, entry)
			}
		}
		dict.Put(entry)
	}
	if inherited == nil {
		return dict, nil
	}
	return l.merge(node, inherited, dict)
}

func duplicateKey(first, second value.Entry) error {
	fault := diag.Errorf(second.Pos, "duplicate key %s", value.Repr(second.Key))
	if first.Pos == second.Pos {
		return fault.Note("this line gives it twice")
	}
	return fault.Note("first defined at " + first.Pos.String())
}

func (l *loader) key(node *yaml.Node) (value.Value, error) {
	if node.Kind == yaml.ScalarNode && scalarTag(node) == tagValue {
		return value.Str(node.Value), l.admit(node)
	}
	key, err := l.load(node)
	if err != nil || value.Hashable(key) {
		return key, err
	}
	fault := l.errorf(node, "a %s cannot be a key", key.Type())
	if node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 {
		fault = fault.Note("{{ ... }} is not rendered here; quote it if it is meant as text")
	}
	return nil, fault
}

// mergeSources returns the entries that a << key brings, the weakest first.
func (l *loader) mergeSources(node *yaml.Node) ([]value.Entry, error) {
	loaded, err := l.load(node)
	if err != nil {
		return nil, err
	}
	sources := []value.Value{loaded}
	if list, ok := loaded.(*value.List); ok {
		sources = list.Items
	}
	var entries []value.Entry
	for _, source := range slices.Backward(sources) {
		dict, ok := source.(*value.Dict)
		if !ok {
			return nil, l.errorf(node, "<< takes a mapping or a list of mappings, not %s", source.Type())
		}
		entries = append(entries, dict.Entries()...)
	}
	return entries, nil
}

func (l *loader) merge(node *yaml.Node, inherited []value.Entry, own *value.Dict) (*value.Dict, error) {
	merged := value.DictOf(make([]value.Entry, 0, len(inherited)+own.Len()))
	for _, entry := range inherited {
		if l.dialect == Salt {
			if own.Get(entry.Key) != nil {
				continue
			}
			if other := merged.Entry(entry.Key); other.Key != nil {
				return nil, l.errorf(node, "duplicate key %s: two merged mappings have it", value.Repr(entry.Key)).
					Note(fmt.Sprintf("defined at %s and %s", entry.Pos, other.Pos))
			}
		}
		merged.Put(entry)
	}
	for _, entry := range own.Entries() {
		merged.Put(entry)
	}
	return merged, nil
}
