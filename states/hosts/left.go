package hosts

import (
	"gosalt/internal/host"
	"gosalt/states"
)

func (Absent) Twin() states.Twin {
	return states.Twin{Kind: "host name", Place: "ip", Prefix: "/etc/hosts for ", Prunable: true}
}

func (p Present) Owns() (owned []host.Thing) {
	for _, address := range p.Addresses {
		owned = append(owned, Absent{}.Twin().Thing(p.Name, address))
	}
	return owned
}

func (o Only) Minds(thing host.Thing) bool {
	return thing == Absent{}.Twin().Thing(thing.Name, o.Address)
}
