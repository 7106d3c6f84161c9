package acl

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzAListSurvivesItsFormat(f *testing.F) {
	f.Add(list{{class: owner}: 7, {user, 1000}: 4, {class: owningGroup}: 5, {class: mask}: 5, {class: other}: 0}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := decode(data)
		if err != nil {
			return
		}
		again, err := decode(entries.encode())
		require.NoError(t, err)
		assert.Equal(t, entries, again)
	})
}
