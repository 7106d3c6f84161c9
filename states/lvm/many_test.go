package lvm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/dev/familytest"
	"gosalt/internal/host"
)

func TestAThousandVolumesShareTheirListings(t *testing.T) {
	var sls strings.Builder
	for i := 1; i <= 1000; i++ {
		fmt.Fprintf(&sls, "/dev/sd%d: lvm.pv_absent\n", i)
		fmt.Fprintf(&sls, "vg%d: lvm.vg_absent\n", i)
		fmt.Fprintf(&sls, "lv%d: {lvm.lv_absent: [vgname: vg]}\n", i)
	}
	assert.Equal(t, 3, familytest.Questions(t, sls.String(), func(host.Command) string { return "{}" }))
}
