package node

import (
	"context"

	"gosalt/internal/value"
)

// takePlannedGrains gives a simulated node the grains of its pillar's gosalt:settings, as a controller gives a real one.
// It reports whether there are any, since the pillar may then have to be rendered again.
func (n *Node) takePlannedGrains(ctx context.Context) bool {
	if n.Image() == nil || n.options.Grains != nil || n.hasPillar {
		return false
	}
	planned := n.Env.Pillar
	for _, key := range []string{"gosalt", "settings", "grains"} {
		planned, _ = planned.Field(key).(*value.Dict)
	}
	if planned.Len() == 0 {
		return false
	}
	static := value.DeepCopy(n.options.Static.Copy())
	value.Update(static, value.DeepCopy(planned), false)
	value.Update(static, value.DeepCopy(n.options.Insisted.Copy()), false)
	n.options.Static = static
	n.Env.Grains = n.newGrains(ctx)
	return true
}
