// Package module is the states that call execution functions.
package module

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Run]("module.run", "Calls execution functions on every run."),
		states.Define[Run]("module.mod_watch", "The same as module.run."),
		states.Define[Wait]("module.wait", "Calls execution functions when a watched state has changed."),
		states.Define[Wait]("module.watch", "The same as module.wait."),
	}
}
