package npm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestManyPackagesShareOneListing(t *testing.T) {
	var sls strings.Builder
	var entries []string
	for i := range 1000 {
		fmt.Fprintf(&sls, "p%d@1: npm.installed\n", i)
		entries = append(entries, fmt.Sprintf(`"p%d": {"version": "1.2.0"}`, i))
	}
	listing := `{"dependencies": {` + strings.Join(entries, ",") + "}}"
	assert.Equal(t, 1, familytest.Questions(t, sls.String(), func(host.Command) string { return listing }))
}
