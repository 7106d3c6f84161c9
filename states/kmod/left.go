package kmod

import (
	"strings"

	"gosalt/internal/host"
	"gosalt/states"
)

func (Absent) Twin() states.Twin { return states.Twin{Kind: "kernel module", Prunable: true} }

func (p Present) Owns() (owned []host.Thing) {
	names := p.Names
	if len(names) == 0 {
		names = []string{p.Name}
	}
	for _, name := range names {
		owned = append(owned, Absent{}.Twin().Thing(strings.ReplaceAll(name, "-", "_"), ""))
	}
	return owned
}
