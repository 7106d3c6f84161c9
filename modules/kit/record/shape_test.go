package record

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/value"
)

func TestShapeTakesAMappingOfLists(t *testing.T) {
	type account struct {
		Grants map[string][]string `json:"grants"`
	}
	shape := Kind[account]{}.Shape()
	grants := value.NewDict().With("shop.*", value.Str("SELECT"))
	data, err := shape.Encode(value.NewDict().With("grants", grants))
	require.NoError(t, err)
	assert.JSONEq(t, `{"grants": {"shop.*": ["SELECT"]}}`, string(data))

	_, err = shape.Encode(value.NewDict().With("grants", value.Str("SELECT")))
	assert.ErrorContains(t, err, "grants: expected a mapping")
}
