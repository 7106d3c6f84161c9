package lvm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
)

func TestAThousandVolumesShareTheirListings(t *testing.T) {
	assert.Equal(t, 3, familytest.Questions(t, "{}",
		"lvm.pv_absent: [name: /dev/sd%d]", "lvm.vg_absent: [name: vg%d]", "lvm.lv_absent: [name: lv%d, vgname: vg]"))
}
