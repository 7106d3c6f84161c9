// Package file holds the file.* execution functions, and the logic of owners, parents, diffs and backups
// that states share.
package file

import "gosalt/modules"

// Functions lists the file family.
func Functions() []modules.Definition {
	return append(editFunctions(),
		modules.Define[FileExists]("file.file_exists", "Tells whether a path leads to a regular file."),
		modules.Define[DirectoryExists]("file.directory_exists", "Tells whether a path leads to a folder."),
	)
}
