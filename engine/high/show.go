package high

import (
	"slices"

	"gosalt/internal/value"
)

// Data returns what state.show_sls prints, with its keys in Salt's order.
func (h *High) Data() *value.Dict {
	data := &value.Dict{Ordered: true}
	for i := range len(h.Blocks) + 1 {
		if i == h.beforeExtend && len(h.extensions) > 0 {
			data.With("__extend__", h.extensionData())
		}
		if i == h.beforeExclude && len(h.exclusions) > 0 {
			data.With("__exclude__", value.NewList(h.exclusions...))
		}
		if i < len(h.Blocks) {
			block := h.Blocks[i]
			body := block.data(func(*Declaration) bool { return block.short })
			body.Ordered = !block.short
			data.With(block.ID, body)
		}
	}
	return data
}

// extensionData has one mapping for each SLS.
func (h *High) extensionData() *value.List {
	list := value.NewList()
	var ofSLS *value.Dict
	for i, block := range h.extensions {
		if i == 0 || block.SLS != h.extensions[i-1].SLS {
			ofSLS = &value.Dict{Ordered: true}
			list.Append(ofSLS)
		}
		ofSLS.With(block.ID, block.data(func(d *Declaration) bool { return d.dotted }))
	}
	return list
}

// data puts the block's origin ahead of the first declaration that is late, or else last.
func (b *Block) data(late func(*Declaration) bool) *value.Dict {
	var entries []value.Entry
	for _, declaration := range b.Declarations {
		written := value.DeepCopy(value.NewList(declaration.written...))
		value.MarkOrdered(written)
		entries = append(entries, value.Entry{Key: value.Str(declaration.Module), Value: written})
	}
	at := slices.IndexFunc(b.Declarations, late)
	if at < 0 {
		at = len(entries)
	}
	data := value.DictOf(slices.Insert(entries, at,
		value.Entry{Key: value.Str("__sls__"), Value: value.Str(b.SLS)}, value.Entry{Key: value.Str("__env__"), Value: value.Str(b.Env)}))
	data.Ordered = true
	return data
}
