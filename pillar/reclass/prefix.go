package reclass

import (
	"strings"
	"sync/atomic"

	"gosalt/internal/value"
)

// maxPrefixSteps is how many items of a list get a prefix of their own.
const maxPrefixSteps = 32

// prefix is the merged classes that a node's list has brought in up to some item. Prefixes form a
// trie, so lists that start alike share that work even if each node ends with a class of its own.
type prefix struct {
	parent              *prefix
	parameters, exports *term
	longer              memo[*prefix]
	// example is the first node resolved from here or from a longer prefix. Others share its values.
	example atomic.Pointer[value.Dict]
}

// extend returns the prefix with the classes of visits merged on top.
func (p *prefix) extend(visits []visit) *prefix {
	if len(visits) == 0 {
		return p
	}
	var key strings.Builder
	for _, visit := range visits {
		key.WriteString(visit.name)
		key.WriteByte('/')
	}
	return p.longer.get(key.String(), func() *prefix {
		return &prefix{
			parent:     p,
			parameters: mergeMappings(append(present(p.parameters), sections(visits, parametersOf)...)),
			exports:    mergeMappings(append(present(p.exports), sections(visits, exportsOf)...)),
		}
	})
}

// nearestExample returns the parameters of the most similar node resolved so far, or nil.
func (p *prefix) nearestExample() value.Value {
	for ; p != nil; p = p.parent {
		if example := p.example.Load(); example != nil {
			return example
		}
	}
	return nil
}

func (p *prefix) offerExample(parameters *value.Dict) {
	for p != nil && p.example.CompareAndSwap(nil, parameters) {
		p = p.parent
	}
}
