// Package file holds the states that manage files, folders and links.
package file

import "gosalt/states"

// States lists the file family.
func States() []states.Definition {
	return editStates()
}
