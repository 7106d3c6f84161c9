package acl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestAThousandEntriesStartNoProcess(t *testing.T) {
	var sls strings.Builder
	for i := 1; i <= 1000; i++ {
		fmt.Fprintf(&sls, "uid%d: {acl.absent: [name: /etc/hosts, acl_type: user, acl_name: %[1]d]}\n", i)
	}
	assert.Zero(t, familytest.Questions(t, sls.String(), func(host.Command) string { return "" }))
}
