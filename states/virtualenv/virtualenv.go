// Package virtualenv holds the state that keeps a virtual environment of Python.
package virtualenv

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Managed]("virtualenv.manage", "Another name for virtualenv.managed."),
		states.Define[Managed]("virtualenv.managed", "Creates a virtual environment, and installs packages into it."),
	}
}
