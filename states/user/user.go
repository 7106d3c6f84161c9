// Package user holds the states that keep users present or absent.
package user

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Present]("user.present", "Keeps a user in place, with groups, home, shell and password."),
		states.Define[Absent]("user.absent", "Removes a user."),
	}
}
