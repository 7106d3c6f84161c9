package file

import "gosalt/modules"

func editFunctions() []modules.Definition { return nil }
