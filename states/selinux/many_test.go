package selinux_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestAThousandRulesShareTheirListings(t *testing.T) {
	assert.Equal(t, 4, familytest.Questions(t, "",
		"selinux.fcontext_policy_absent: [name: /srv/%d]", "selinux.port_policy_absent: [name: tcp/%d]",
		"selinux.module_remove: [name: local%d]"))
}
