package apache_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManySitesShareOneListing(t *testing.T) {
	var sls, listing strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&sls, "site%d: apache_site.enabled\n", i)
		fmt.Fprintf(&listing, "site%d (enabled by site administrator)\n", i)
	}
	assert.Equal(t, 1, familytest.Questions(t, sls.String(), func(host.Command) string { return listing.String() }))
}
