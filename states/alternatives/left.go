package alternatives

import (
	"gosalt/internal/host"
	"gosalt/states"
)

func (Remove) Twin() states.Twin {
	return states.Twin{Kind: "alternative", Place: "path", Prunable: true}
}

func (i Install) Owns() []host.Thing {
	return []host.Thing{Remove{}.Twin().Thing(i.Name, string(i.Path))}
}

func (s Set) Minds(thing host.Thing) bool {
	return thing == Remove{}.Twin().Thing(s.Name, string(s.Path))
}
