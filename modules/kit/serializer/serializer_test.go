package serializer

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

func FuzzINISurvivesRewriting(f *testing.F) {
	f.Add("[a]\nKey: one\n  two\n; note\n[b]\nx=\n")
	f.Fuzz(func(t *testing.T, text string) {
		format, err := New("configparser", false, nil)
		require.NoError(t, err)
		data, err := format.Read(&diag.Source{Text: text})
		if err != nil {
			return
		}
		written, err := format.Write(data)
		require.NoError(t, err)
		again, err := format.Read(&diag.Source{Text: written})
		require.NoError(t, err)
		assert.True(t, value.Equal(data, again), "%s became %s", value.Repr(data), value.Repr(again))
	})
}
