package reclass

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/internal/value"
)

// drawValue returns YAML of the kind s, l or m that refers only to keys of a lower rank, and so mostly resolves.
func drawValue(t *rapid.T, kind string, rank, depth int) string {
	switch choice := rapid.IntRange(0, 40).Draw(t, "choice"); {
	case choice == 33:
		return rapid.SampledFrom([]string{"null", "'${gone}'", "[]"}).Draw(t, "odd")
	case choice%4 == 1 && rank > 0:
		return fmt.Sprintf("'${%s%d}'", kind, rapid.IntRange(0, rank-1).Draw(t, "target"))
	case kind == "s":
		return rapid.SampledFrom([]string{"1", "1.0", "true", "0.0", "-0.0", "'x${_reclass_:name:full}'"}).Draw(t, "scalar")
	case kind == "l":
		return "[" + drawValue(t, "s", rank, depth) + "]"
	}
	var entries []string
	for _, key := range rapid.SliceOfN(rapid.SampledFrom([]string{"s", "l", "m", "m", "~l", "~m", "=s"}), 0, 3-depth).Draw(t, "keys") {
		entries = append(entries, key+": "+drawValue(t, key[len(key)-1:], rank, depth+1))
	}
	return "{" + strings.Join(entries, ",\n ") + "}"
}

func drawFile(t *rapid.T, classes []string, complete bool) string {
	text := "classes: [" + strings.Join(classes, ", ") + "]\napplications: [" +
		rapid.SampledFrom([]string{"a", "b", "~a", "b, a"}).Draw(t, "applications") + "]\nparameters:\n"
	for rank := range 3 {
		for _, kind := range []string{"s", "l", "m"} {
			if complete || rapid.Bool().Draw(t, "defined") {
				text += fmt.Sprintf("  %s%d: %s\n", kind, rank, strings.ReplaceAll(drawValue(t, kind, rank, 0), "\n", "\n   "))
			}
		}
	}
	return text
}

// unshared resolves a node in an inventory of its own, merging one file after another.
func unshared(t *rapid.T, model files, settings Settings, name string) value.Value {
	trace, err := model.open(t, settings).Trace(name, NodeOptions{})
	require.NoError(t, err)
	root := mergeMappings(nil)
	for _, parameters := range sections(trace.visits, parametersOf) {
		root = mergeMappings([]*term{root, parameters})
	}
	r, _ := trace.inv.resolver(merged{parameters: root}, nil)
	if result := r.value(root, nil); len(r.faults) == 0 {
		return result.value
	}
	return nil
}

func TestCachedEqualsUncached(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		settings := testSettings()
		settings.StrictConstantParameters, settings.AllowNoneOverride = false, rapid.Bool().Draw(t, "none")
		model := files{"classes/c0": drawFile(t, nil, true), "classes/c1": drawFile(t, nil, false), "classes/c2": drawFile(t, []string{"c1"}, false)}
		lists := [][]string{{"c0"}, {"c0", "c2"}, {"c1", "c0", "c2"}, {"c0", "'own.${_reclass_:name:full}'"}}
		for i := range 5 {
			model[fmt.Sprint("nodes/n", i)] = drawFile(t, rapid.SampledFrom(lists).Draw(t, "classes"), false)
			model[fmt.Sprint("classes/own/n", i)] = fmt.Sprintf("parameters: {own: %d}", i)
		}
		inv := model.open(t, settings)
		nodes, _ := inv.Nodes(t.Context(), rapid.Permutation(inv.Names()).Draw(t, "order"), NodeOptions{})
		for _, name := range inv.Names() {
			want := unshared(t, model, settings, name)
			fresh, freshErr := model.open(t, settings).Node(name, NodeOptions{})
			_, cachedErr := inv.Node(name, NodeOptions{})
			require.Equal(t, fmt.Sprint(freshErr), fmt.Sprint(cachedErr))
			require.Equal(t, want == nil, cachedErr != nil, cachedErr)
			for _, cached := range nodes {
				if cached != nil && cached.Name == name {
					require.Equal(t, value.Repr(want), value.Repr(cached.Parameters))
					require.Equal(t, value.Repr(fresh.Pillar()), value.Repr(cached.Pillar()))
					require.Equal(t, places(fresh.Parameters), places(cached.Parameters))
				}
			}
		}
	})
}

func places(v value.Value) (all []string) {
	switch v := v.(type) {
	case *value.Dict:
		for _, entry := range v.Entries() {
			all = append(append(all, entry.Pos.String()), places(entry.Value)...)
		}
	case *value.List:
		all = append(all, fmt.Sprint(v.Places))
	}
	return all
}

// fleet returns a model of four roles over 40 classes.
func fleet(count int) files {
	model := files{}
	for i := range 40 {
		text := fmt.Sprintf("classes: [c%d]\nparameters:\n  _param: {p%d: v}\n  list: [%[2]d]\n  app%[2]d:\n", max(i-1, 0), i)
		for key := range 20 {
			text += fmt.Sprintf("    k%d: {url: 'http://${_param:p%d}/', fixed: [a, b]}\n", key, i)
		}
		model[fmt.Sprint("classes/c", i)] = text
	}
	model["classes/c0"] = `
exports: {id: '${_param:id}'}
parameters: {me: 'id ${_param:id}', first: '$[ if exports:id == 0 ]'}`
	for i := range count {
		model[fmt.Sprintf("nodes/n%04d", i)] = fmt.Sprintf("{classes: [c%d], parameters: {_param: {id: %d}}}", 39-i%4*10, i)
	}
	return model
}

// Under -race this shows that nodes only read what they share.
func TestThousandNodesInParallel(t *testing.T) {
	inv := fleet(1000).open(t, testSettings())
	nodes, err := inv.Nodes(t.Context(), inv.Names(), NodeOptions{})
	require.NoError(t, err)
	for i, node := range nodes {
		require.Equal(t, fmt.Sprint("id ", i), value.Text(node.Parameters.Field("me")))
		require.Equal(t, "['n0000']", value.Text(node.Parameters.Field("first")))
	}
	assert.Same(t, nodes[992].Parameters.Field("app7"), nodes[996].Parameters.Field("app7"))
	assert.NoError(t, Printer{JSON: true}.Inventory(io.Discard, nodes))
}

func TestPackedNodesPrintAsTheirValuesDo(t *testing.T) {
	model := fleet(maxUnpacked + 20)
	for name := range model {
		if strings.HasPrefix(name, "nodes/") {
			model[name] = "parameters: {names: [['${_reclass_:name:full}'], ['${_reclass_:name:short}']]}"
		}
	}
	inv := model.open(t, testSettings())
	for _, printer := range []Printer{{JSON: true}, {JSON: true, Pretty: true}, {Pretty: true}, {}} {
		text := func(nodes []*Node, err error) string {
			require.NoError(t, err)
			var out strings.Builder
			require.NoError(t, printer.Inventory(&out, nodes))
			return out.String()
		}
		nodes, err := printer.Resolve(t.Context(), inv)
		assert.True(t, text(nodes, err) == text(inv.Nodes(t.Context(), inv.Names(), NodeOptions{})), "%+v", printer)
		assert.Equal(t, printer.needsWhole(), nodes[maxUnpacked].Parameters != nil)
	}
}

func BenchmarkInventory(b *testing.B) {
	fsys := fleet(1000).fs(b)
	b.ReportAllocs()
	for b.Loop() {
		inv, err := Open(fsys, testSettings())
		require.NoError(b, err)
		nodes, err := inv.Nodes(b.Context(), inv.Names(), NodeOptions{})
		require.NoError(b, err)
		require.NoError(b, Printer{JSON: true, Pretty: true}.Inventory(io.Discard, nodes))
	}
}

func FuzzNode(f *testing.F) {
	f.Add("parameters: {a: {b: '${c}'}, c: [1]}", "{classes: [a], parameters: {a: '${d}', d: {~b: ['${c}']}}}")
	f.Add("{exports: {e: '${a}'}, parameters: {=a: b}}", "{classes: [a, '.${a}'], parameters: {q: '$[ exports:e if exports:e == self:a ]'}}")
	f.Fuzz(func(t *testing.T, class, node string) {
		resolved, err := files{"classes/a": class, "classes/b": "", "nodes/n1": node}.open(t, testSettings()).Node("n1", NodeOptions{})
		if err == nil {
			assert.NotNil(t, resolved.Parameters)
			assert.NotNil(t, resolved.Exports)
		}
	})
}
