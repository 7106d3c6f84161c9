// Package group holds the states that keep groups present or absent.
package group

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("group.present", "Keeps a group in place, with its gid and members."),
		states.Define[Absent]("group.absent", "Removes a group."),
	}
}
