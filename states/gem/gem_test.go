package gem_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyGemsShareOneListing(t *testing.T) {
	var sls, listing strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&sls, "gem%d: {gem.installed: [version: '~> 1.0']}\n", i)
		fmt.Fprintf(&listing, "gem%d (1.2)\n", i)
	}
	assert.Equal(t, 1, familytest.Questions(t, sls.String(), func(host.Command) string { return listing.String() }))
}
