package lvm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/modules/lvm"
)

func TestARemovalCoversWhatAStateOwned(t *testing.T) {
	place := lvm.Place{Group: "data"}
	snapshot := LVPresent{Name: "logs", Volume: lvm.Volume{Place: place, Snapshot: "before"}}.Owns()[0]
	assert.True(t, LVAbsent{Name: "before", Place: place}.Removes(snapshot))
	assert.False(t, LVAbsent{Name: "logs", Place: place}.Removes(snapshot))
	assert.True(t, VGAbsent{Name: "data"}.Removes(snapshot))
	assert.False(t, VGAbsent{Name: "dat"}.Removes(snapshot))
	assert.True(t, VGAbsent{Name: "data"}.Removes(VGPresent{Name: "data"}.Owns()[0]))
	assert.True(t, PVAbsent{Name: "/dev/sdb"}.Removes(PVPresent{Name: "/dev/sdb"}.Owns()[0]))
}
