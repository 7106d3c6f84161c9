package file

import "gosalt/modules"

func editFunctions() []modules.Definition {
	return []modules.Definition{
		modules.Define[replaceCall]("file.replace", "Replaces the matches of a regular expression in a file, and returns the diff."),
		modules.Define[searchCall]("file.search", "Tells whether a regular expression matches in a file."),
		modules.Define[lineCall]("file.line", "Inserts, replaces or deletes a line, and returns the diff or False."),
		modules.Define[appendCall]("file.append", "Adds lines at the end of a file."),
		modules.Define[prependCall]("file.prepend", "Adds lines at the start of a file."),
		modules.Define[commentCall]("file.comment", "Comments out the lines that match, and returns the diff or False."),
		modules.Define[uncommentCall]("file.uncomment", "Uncomments the lines that match, and returns the diff or False."),
		modules.Define[commentLineCall]("file.comment_line", "Is file.comment or file.uncomment, as cmnt says."),
		modules.Define[blockCall]("file.blockreplace", "Replaces the lines between two markers, and returns the diff."),
	}
}
