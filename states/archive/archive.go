// Package archive holds the state that extracts tar and zip archives.
package archive

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Extracted]("archive.extracted", "Extracts a tar or zip archive if a member is missing or the archive has changed."),
	}
}
