package acl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestAThousandEntriesStartNoProcess(t *testing.T) {
	assert.Zero(t, familytest.Questions(t, "", "acl.absent: [name: /etc/hosts, acl_type: user, acl_name: %d]"))
}
