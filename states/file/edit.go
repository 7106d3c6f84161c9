package file

import "gosalt/states"

func editStates() []states.Definition { return nil }
