// Package low expands declarations into chunks, one for each state to run, puts them in Salt's order,
// and links their requisites.
package low

import (
	"cmp"
	"slices"
	"strings"

	"gosalt/engine/high"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/states"
)

// Chunk is one call of a state function.
type Chunk struct {
	states.Declaration
	Env string
	// IDPos is where the ID was written.
	IDPos diag.Pos
	// Index is the chunk's place in its Program.
	Index int
	// Listed marks a chunk that came from `names`, and Next is the one after it in that list.
	Listed bool
	Next   *Chunk

	// Requisites are the states that this one waits for, in the order in which it pulls them in.
	Requisites []Requisite
	// Loose are the states that it names by `requires` or `required`. Salt ignores those, so they give no order.
	Loose []*Chunk
	// Dependants are the states that name this one, unless they require it among a Crowd.
	Dependants []Edge

	crowds []*Crowd
	// waits is 1 once a chain of prereqs from here is known to lead to another requisite, and -1 once it is known not to.
	waits        int8
	includedFrom []string
	order        value.Value
	nameOrder    int
	rank         float64
}

// Tag is the chunk's key in Salt's results.
func (c *Chunk) Tag() string { return c.Module + "_|-" + c.ID + "_|-" + c.Name + "_|-" + c.Function }

// FullFunction returns a name such as "file.managed".
func (c *Chunk) FullFunction() string { return c.Module + "." + c.Function }

// Data returns the chunk as state.show_lowstate prints it.
func (c *Chunk) Data() *value.Dict {
	data := value.NewDict().With("state", value.Str(c.Module)).With("name", value.Str(c.Name)).
		With("__sls__", value.Str(c.SLS)).With("__env__", value.Str(c.Env)).With("__id__", value.Str(c.ID))
	if len(c.includedFrom) > 0 {
		data.With("__sls_included_from__", value.Strings(c.includedFrom))
	}
	for _, argument := range c.Arguments.Entries() {
		data.Put(argument)
	}
	return data.With("order", c.order).With("fun", value.Str(c.Function))
}

// Expand returns the chunks of source, sorted by `order`.
func Expand(source *high.High) []*Chunk {
	var chunks []*Chunk
	for _, block := range source.Blocks {
		for _, declaration := range block.Declarations {
			chunks = append(chunks, expand(block, declaration)...)
		}
	}
	sortChunks(chunks)
	return chunks
}

func expand(block *high.Block, declaration *high.Declaration) []*Chunk {
	idEntry := value.Entry{Key: value.Str("name"), Value: value.Str(block.ID), Pos: block.Pos}
	arguments := value.DictOf(append(make([]value.Entry, 0, len(declaration.Arguments)+1), idEntry))
	var names []value.Entry
	for _, argument := range declaration.Arguments {
		_, isText := argument.Value.(value.Str)
		switch value.Text(argument.Key) {
		case "names":
			names = append(names, nameEntries(argument)...)
		case "state":
		case "name":
			// Salt falls back on the ID for a name that YAML did not read as text.
			if !isText {
				argument = idEntry
			}
			fallthrough
		default:
			arguments.Put(argument)
		}
	}
	base := Chunk{Env: block.Env, IDPos: block.Pos, includedFrom: block.IncludedFrom, Declaration: states.Declaration{
		ID: block.ID, SLS: block.SLS, Module: declaration.Module, Function: declaration.Function, Pos: declaration.Pos,
		Name: value.Text(arguments.Field("name")), Arguments: arguments,
	}}
	if len(names) == 0 {
		return []*Chunk{&base}
	}
	return expandNames(base, names)
}

// nameEntries returns each name as a key, with its own arguments, if any, as the value.
func nameEntries(argument value.Entry) []value.Entry {
	list, ok := argument.Value.(*value.List)
	if !ok {
		return nil
	}
	entries := make([]value.Entry, len(list.Items))
	for i, item := range list.Items {
		entries[i] = value.Entry{Key: item, Value: value.NewList(), Pos: list.Pos(i).Or(argument.Pos)}
		if pair, ok := item.(*value.Dict); ok && pair.Len() > 0 {
			entries[i].Key, entries[i].Value = pair.Entries()[0].Key, pair.Entries()[0].Value
		}
	}
	return entries
}

func expandNames(base Chunk, names []value.Entry) []*Chunk {
	var chunks []*Chunk
	seen := map[string]bool{}
	for _, name := range names {
		chunk := base
		chunk.Arguments = base.Arguments.Copy()
		chunk.Arguments.Put(value.Entry{Key: value.Str("name"), Value: name.Key, Pos: name.Pos})
		own, _ := value.Items(name.Value)
		for _, item := range own {
			argument, _ := item.(*value.Dict)
			for _, entry := range argument.Entries() {
				chunk.Arguments.Put(entry)
			}
		}
		chunk.Name = value.Text(chunk.Arguments.Field("name"))
		if seen[chunk.Name] {
			continue
		}
		seen[chunk.Name] = true
		if len(chunks) > 0 {
			chunks[len(chunks)-1].Next = &chunk
		}
		chunks = append(chunks, &chunk)
		chunk.Listed, chunk.nameOrder = true, len(chunks)
	}
	return chunks
}

// lastOffset is how far past the highest number `order: last` stands.
const lastOffset = 1_000_000

func sortChunks(chunks []*Chunk) {
	// A chunk without a number of its own runs after all that have one.
	unnumbered := int64(1)
	for _, chunk := range chunks {
		if order, ok := value.AsInt(chunk.Arguments.Field("order")); ok && order >= unnumbered {
			unnumbered = order + 100
		}
	}
	for _, chunk := range chunks {
		chunk.setOrder(float64(unnumbered))
	}
	slices.SortStableFunc(chunks, func(a, b *Chunk) int {
		if order := cmp.Compare(a.rank, b.rank); order != 0 {
			return order
		}
		return strings.Compare(a.Module+a.Name+a.Function, b.Module+b.Name+b.Function)
	})
	for i, chunk := range chunks {
		chunk.Index = i
	}
}

func (c *Chunk) setOrder(unnumbered float64) {
	written := c.Arguments.Field("order")
	order, isNumber := value.AsFloat(written)
	switch {
	case written == value.Str("first"):
	case written == value.Str("last"):
		order = unnumbered + lastOffset
	case !isNumber:
		order = unnumbered
	case order < 0:
		order += unnumbered + lastOffset
	}
	c.rank, c.order = order, value.Int(order)
	if order != float64(int64(order)) {
		c.order = value.Float(order)
	}
	if c.Listed && written != nil {
		// Past 9,999 names Salt's fraction would reach the next state's number; here it never does.
		c.rank += float64(min(c.nameOrder, 9999))/1e4 + float64(max(c.nameOrder-9999, 0))/1e10
		c.order = value.Float(c.rank)
	}
}

// Place returns where an argument was written, or else the state.
func (c *Chunk) Place(argument string) diag.Pos {
	return c.Arguments.Entry(value.Str(argument)).Pos.Or(c.Pos)
}
