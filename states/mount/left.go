package mount

import (
	"gosalt/internal/host"
	"gosalt/states"
)

// Twin is not Prunable, since a service may be writing to the mount.
func (Unmounted) Twin() states.Twin { return states.Twin{Kind: "mount"} }

func (m Mounted) Owns() []host.Thing {
	return []host.Thing{Unmounted{}.Twin().Thing(string(m.Name), "")}
}
