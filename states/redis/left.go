package redis

import (
	"gosalt/internal/host"
	"gosalt/modules/redis"
	"gosalt/states"
)

func (Absent) Twin() states.Twin { return states.Twin{Kind: redis.Client{}.Keys().Name} }

// Owns leaves out a key of another server than that of the settings, which could not be looked for again.
func (s String) Owns() []host.Thing {
	if s.Server != (redis.Server{}) {
		return nil
	}
	return []host.Thing{Absent{}.Twin().Thing(s.Name, "")}
}
