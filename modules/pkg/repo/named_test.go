package repo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASourceMayBeBrokenOverLines(t *testing.T) {
	one, err := Named{Name: "deb [arch=amd64]\nhttp://apt.example.org/debian\nstable main\n"}.source()
	require.NoError(t, err)
	assert.Equal(t, "deb [arch=amd64] http://apt.example.org/debian stable main", one.String())

	_, err = Named{Name: "deb http://a.example stable main\ndeb-src http://a.example stable main"}.source()
	assert.ErrorContains(t, err, "several sources")
}
