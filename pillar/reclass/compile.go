package reclass

import (
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// compiler turns data into terms.
type compiler struct {
	settings *Settings
	// verbatim leaves strings unparsed, for data that is resolved already.
	verbatim   bool
	faults     diag.List
	references int
}

// section compiles the parameters or exports of one file.
func (c *compiler) section(data *value.Dict, pos diag.Pos) *term {
	root := &term{pos: pos}
	c.fill(root, data, 0)
	return c.settings.cook(root)
}

// fill completes t, whose place is set, and reports whether data can serve as its final value.
func (c *compiler) fill(t *term, data value.Value, depth int) bool {
	if depth > value.MaxDepth {
		c.faults.Add(diag.At(t.pos, value.ErrTooDeep))
		data = value.None
	}
	switch data := data.(type) {
	case *value.Dict:
		t.kind = mappingTerm
		entries := data.Entries()
		unchanged := c.fillItems(t, data, len(entries), depth, func(i int) value.Entry { return entries[i] })
		t.raw = slices.ContainsFunc(t.items, c.settings.needsCooking)
		t.reindex(false)
		return unchanged
	case *value.List:
		t.kind = listTerm
		return c.fillItems(t, data, len(data.Items), depth, func(i int) value.Entry {
			return value.Entry{Key: value.Int(i), Value: data.Items[i], Pos: data.Pos(i)}
		})
	case value.Str:
		if !c.verbatim && c.settings.Marks.Holds(string(data)) {
			c.fillExpression(t, string(data))
			return false
		}
	}
	t.resolved = resolvedScalar(data)
	return true
}

func (c *compiler) fillItems(t *term, data value.Value, count, depth int, entry func(int) value.Entry) bool {
	block := make([]term, count)
	t.items = make([]*term, count)
	unchanged := true
	for i := range block {
		item, entry := &block[i], entry(i)
		item.key, item.parent, item.pos = entry.Key, t, entry.Pos.Or(t.pos)
		unchanged = c.fill(item, entry.Value, depth+1) && unchanged
		t.items[i] = item
	}
	if !unchanged {
		data = nil
	}
	t.settle(data)
	return unchanged
}

func (c *compiler) fillExpression(t *term, source string) {
	before := c.references
	c.references += c.settings.Marks.Count(source)
	if c.references > MaxReferences {
		if before <= MaxReferences {
			c.faults.Addf(t.pos, "the file holds more than the limit of %d references", MaxReferences)
		}
		t.resolved = resolvedScalar(value.None)
		return
	}
	text, query, err := c.settings.Marks.Parse(source)
	if err != nil {
		c.faults.Addf(t.pos, "cannot read %s: %w", t.path(c.settings.Marks.Delimiter), err)
		t.resolved = resolvedScalar(value.None)
		return
	}
	if constant, ok := text.Constant(); ok {
		t.resolved = resolvedScalar(value.Str(constant))
		return
	}
	t.kind, t.expression = textTerm, &expression{source: source, text: text, query: query}
	if query != nil {
		t.kind = queryTerm
	}
}

func (s *Settings) needsCooking(item *term) bool {
	key, isText := item.key.(value.Str)
	name, _, _ := s.cutPrefixes(string(key))
	return !isText || len(name) != len(key) || item.raw && !item.prefixed()
}

func (s *Settings) cutPrefixes(key string) (name string, override, constant bool) {
	for {
		switch {
		case s.OverridePrefix != "" && strings.HasPrefix(key, s.OverridePrefix):
			key, override = key[len(s.OverridePrefix):], true
		case s.ConstantPrefix != "" && strings.HasPrefix(key, s.ConstantPrefix):
			key, constant = key[len(s.ConstantPrefix):], true
		default:
			return key, override, constant
		}
	}
}

// cook makes the keys of a mapping text and reads their prefixes. reclass does so only as it merges
// a mapping, so inside a list or below a prefixed key "~a" and 1 stay as they are written.
func (s *Settings) cook(mapping *term) *term {
	if !mapping.raw {
		return mapping
	}
	cooked := mappingBuilder{term: mapping.derive(mappingTerm, nil)}
	for _, item := range mapping.items {
		if s.needsCooking(item) {
			name, override, constant := s.cutPrefixes(item.name())
			if !override && !constant {
				item = s.cook(item)
			}
			renamed := *item
			renamed.key, renamed.override, renamed.constant = value.Str(name), override, constant
			item = &renamed
		}
		cooked.add(item)
	}
	return cooked.finish()
}
