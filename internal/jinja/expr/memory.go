package expr

import (
	"runtime"
	"runtime/metrics"

	"gosalt/internal/value"
)

// maxHeld is how much the heap may grow through one rendering.
const maxHeld = 64 << 20

// memoryGuard tells a template that keeps what it builds from one that builds as much and drops it,
// as a string that grows line by line does. Only the heap knows which. But other nodes share the heap,
// so it counts only against a template that has itself built more than the limit.
type memoryGuard struct {
	built, heapAtFirstLook int
	exceeded               bool
}

func (g *memoryGuard) add(size int) {
	const bytesPerLook = 8 << 20
	before := g.built
	g.built += size
	if before/bytesPerLook == g.built/bytesPerLook {
		return
	}
	if before < bytesPerLook {
		g.heapAtFirstLook = heapSize()
	}
	if g.built > maxHeld && heapSize()-g.heapAtFirstLook > maxHeld*3/2 {
		runtime.GC()
		g.exceeded = heapSize()-g.heapAtFirstLook > maxHeld
	}
}

func heapSize() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}

// roughSize returns about how many bytes a container takes, without its members' own.
func roughSize(v value.Value) int {
	const header, perItem, perEntry = 64, 16, 48
	switch v := v.(type) {
	case *value.List:
		return header + perItem*v.Len()
	case *value.Tuple:
		return header + perItem*v.Len()
	case *value.Dict:
		return header + perEntry*v.Len()
	}
	return 0
}
