package selinux_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestAThousandRulesShareTheirListings(t *testing.T) {
	var sls strings.Builder
	for i := 1; i <= 1000; i++ {
		fmt.Fprintf(&sls, "/srv/%d: selinux.fcontext_policy_absent\n", i)
		fmt.Fprintf(&sls, "tcp/%d: selinux.port_policy_absent\n", i)
		fmt.Fprintf(&sls, "local%d: selinux.module_remove\n", i)
	}
	assert.Equal(t, 4, familytest.Questions(t, sls.String(), func(host.Command) string { return "" }))
}
