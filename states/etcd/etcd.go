// Package etcd holds the states that keep keys in an etcd server.
package etcd

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Remove]("etcd.rm", "Deletes a key."),
		states.Define[Set]("etcd.set", "Gives a key a value."),
	}
}
