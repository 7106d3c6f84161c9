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

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/gems.txtar")
	const source = "source: {gem.sources_add: [name: 'http://ann:s3cret@127.0.0.1:8808']}\n"
	const look = "gem list --local demo; cat /root/.gemrc"
	m.Undoes(source+"demo: {gem.installed: [version: '1.0']}", look)
	m.Applies(source + "dead: {gem.sources_remove: [name: 'http://127.0.0.1:8809']}\ndemo: {gem.installed: [version: '1.0']}")
	m.Undoes("demo: {gem.installed: [version: '2.1']}", look)
	m.Undoes("demo: gem.removed", look)
}
