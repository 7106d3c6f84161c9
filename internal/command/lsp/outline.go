package lsp

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
	"gosalt/internal/py/pyyaml"
)

// maxColumn passes over the rest of a generated line, in which each column takes long to find.
const maxColumn = 4096

// item is a key or a value of a YAML text.
type item struct {
	span
	// above holds the keys that it stands under, outermost first.
	above         []string
	isKey, inList bool
}

// outliner lists the items of a text.
type outliner struct {
	// written gives the keys their names, and plain, which is as long, is the YAML.
	written, plain text
	// firstLine is where the YAML that is being walked starts.
	firstLine int
	items     []item
}

// outline reads a text that is no YAML, as half-typed ones and most templates are, line by line.
func outline(written, plain text) (items []item, isYAML bool) {
	o := &outliner{written: written, plain: plain}
	if o.read(plain.content, nil) {
		return o.items, true
	}
	// open holds the keys that a line may stand under, and indents how far a line must be indented for that.
	var open []string
	var indents []int
	for o.firstLine = range plain.starts {
		line := plain.at(plain.line(o.firstLine))
		body := strings.TrimLeft(line, " -")
		if body == "" || body[0] == '#' {
			continue
		}
		indent := len(line) - len(body)
		depth, _ := slices.BinarySearch(indents, indent)
		before := len(o.items)
		o.read(line, slices.Clone(open[:depth]))
		// What a macro prints may start a line, whatever that stands under.
		if len(o.items) > before && o.items[before].isKey {
			open = append(open[:depth], written.at(o.items[before].span))
			indents = append(indents[:depth], indent)
		}
	}
	return o.items, false
}

func (o *outliner) read(content string, above []string) bool {
	documents, err := pyyaml.Documents(&diag.Source{Text: content})
	if err != nil {
		return false
	}
	for _, root := range documents {
		o.walk(root, item{above: above})
	}
	return true
}

// walk returns the text of a scalar.
func (o *outliner) walk(node *yaml.Node, place item) string {
	switch node.Kind {
	case yaml.SequenceNode:
		for _, member := range node.Content {
			o.walk(member, item{above: place.above, inList: true})
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			key := o.walk(pair[0], item{above: place.above, isKey: true, inList: place.inList})
			o.walk(pair[1], item{above: append(slices.Clip(place.above), key)})
		}
	case yaml.ScalarNode:
		if node.Column > maxColumn {
			break
		}
		line := o.firstLine + node.Line
		rest := span{o.plain.column(line, node.Column), o.plain.line(line - 1).end}
		if distance := strings.Index(o.plain.at(rest), node.Value); distance >= 0 && node.Value != "" {
			place.span = span{rest.start + distance, rest.start + distance + len(node.Value)}
			o.items = append(o.items, place)
			return o.written.at(place.span)
		}
	}
	return node.Value
}
