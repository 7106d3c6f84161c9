package etcd

import (
	"reflect"

	"gosalt/internal/host"
	"gosalt/modules/etcd"
	"gosalt/states"
)

func (Remove) Twin() states.Twin { return states.Twin{Kind: etcd.Keys().Name, Place: "profile"} }

// Owns leaves out a key of a server that no setting names, which could not be looked for again.
func (s Set) Owns() []host.Thing {
	if !reflect.DeepEqual(s.Connection, etcd.Connection{Profile: s.Profile}) {
		return nil
	}
	return []host.Thing{Remove{}.Twin().Thing(s.Name, s.Profile)}
}
