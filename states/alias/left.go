package alias

import (
	"gosalt/internal/host"
	"gosalt/states"
)

func (Absent) Twin() states.Twin { return states.Twin{Kind: "mail alias", Prunable: true} }

func (p Present) Owns() []host.Thing { return []host.Thing{Absent{}.Twin().Thing(string(p.Name), "")} }
