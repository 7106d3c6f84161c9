package diff

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gosalt/engine/sim"
	"gosalt/engine/sim/profile"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/jinja/saltfilters"
)

// findRefusals compiles the new side on a node that has the old side's files. A template may raise only there, as at
// a downgrade. Other faults are passed over, since the simulation leaves out too much of such a node.
func (n *nodeComparison) findRefusals(ctx context.Context, old, updated *sim.Rendering) {
	if len(n.changes) == 0 || len(old.Files) == 0 {
		return
	}
	subject := *n.subjects[1]
	subject.Without = updated.Subject.Without
	subject.Profile.Files = profile.Files{}
	maps.Copy(subject.Profile.Files, n.subjects[1].Profile.Files)
	for path, file := range old.Files {
		if file.Content == nil {
			continue
		}
		if text, err := host.ReadAll(file.Content); err == nil {
			subject.Profile.Files[path] = image.File{Content: string(text)}
		}
	}
	after := sim.StartRenderingOf(ctx, n.sides[1].Project, subject)
	if after.Pillar == nil {
		return
	}
	n.compile(ctx, after)
	for _, sls := range slices.Sorted(maps.Keys(after.Broken)) {
		for _, fault := range diag.Split(after.Broken[sls]) {
			if errors.Is(fault, saltfilters.ErrRaised) {
				n.refusals.Add(old.Secrets.Error(after.Secrets.Error(fault)))
			}
		}
	}
}
