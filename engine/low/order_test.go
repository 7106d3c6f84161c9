package low

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/engine/high"
	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/config"
	"gosalt/internal/source/fileroots"
)

// schedule returns nil for text that does not compile.
func schedule(t *testing.T, text string) (*Program, []Step) {
	data, err := pyyaml.Load(&diag.Source{Name: "test.sls", Text: text}, pyyaml.Salt)
	if err != nil {
		return nil, nil
	}
	env := &minion.Env{Config: &config.Config{StateAutoOrder: true}, Files: fileroots.New()}
	source, err := high.FromData(t.Context(), env, data)
	if err != nil {
		return nil, nil
	}
	program, _ := Compile(source)
	return program, program.Schedule(program.Chunks)
}

// checkOrder asserts that every state has one turn, after all that it waits for unless it has a fault.
func checkOrder(t require.TestingT, program *Program, steps []Step) {
	require.Len(t, steps, len(program.Chunks))
	done := map[*Chunk]bool{}
	for _, step := range steps {
		for other := range step.Chunk.Before(nil) {
			assert.True(t, done[other] || step.Fault != nil, "%s runs before %s", step.Chunk.ID, other.ID)
		}
		assert.False(t, done[step.Chunk])
		done[step.Chunk] = true
	}
}

func TestStatesRunAfterTheirRequisites(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		count, text := rapid.IntRange(1, 12).Draw(t, "count"), ""
		for i := range count {
			kind := rapid.SampledFrom([]string{"require", "watch_in", "prereq", "onfail", "onchanges_any", "listen", "use"}).Draw(t, "kind")
			text += fmt.Sprintf("s%d: {test.nop: [%s: [test: s%d]]}\n", i, kind, rapid.IntRange(0, count).Draw(t, "target"))
		}
		if program, steps := schedule(outer, text); program != nil {
			checkOrder(t, program, steps)
		}
	})
}

func FuzzCompile(f *testing.F) {
	f.Add("a: {test.nop: [names: [x, y: [order: last]], require: [b, sls: c]]}\nb: {cmd: [run, prereq_in: [test: a]]}\nextend: {b: {cmd: [use: [a]]}}\nexclude: [id: c]")
	f.Fuzz(func(t *testing.T, text string) {
		if program, steps := schedule(t, text); program != nil {
			checkOrder(t, program, steps)
		}
	})
}
