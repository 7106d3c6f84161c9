// Package redis holds the states that keep keys in a Redis server.
package redis

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Absent]("redis.absent", "Deletes keys."),
		states.Define[Replica]("redis.slaveof", "Makes the server a replica of the master that a sentinel names."),
		states.Define[String]("redis.string", "Gives a key a value."),
	}
}
