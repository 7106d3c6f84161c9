// Package file holds the file.* execution functions, and the logic of owners, parents, diffs and backups
// that states share.
package file

import "gosalt/modules"

// Functions lists the file family.
func Functions() []modules.Definition {
	return append(append(editFunctions(), attributeFunctions()...),
		modules.Define[fileExistsCall]("file.file_exists", "Tells whether a path leads to a regular file."),
		modules.Define[directoryExistsCall]("file.directory_exists", "Tells whether a path leads to a directory."),
		modules.Define[listBackupsCall]("file.list_backups", "Lists the copies that backup has kept of a file, the newest first."),
		modules.Define[isLinkCall]("file.is_link", "Tells whether a path is a symbolic link."),
		modules.Define[isHardlinkCall]("file.is_hardlink", "Tells whether a file has another name."),
		defineNodeTest("file.is_blkdev", BlockDevice),
		defineNodeTest("file.is_chrdev", CharacterDevice),
		defineNodeTest("file.is_fifo", Pipe),
		modules.Define[deviceNumbersCall]("file.get_devmm", "Returns a device's major and minor number, or two zeros."),
		modules.Define[existsGlobCall]("file.path_exists_glob", "Tells whether any path matches a glob."),
		modules.Define[statsCall]("file.stats", "Returns a path's type, size, time, mode and owner."),
		modules.Define[modeCall]("file.get_mode", "Returns a path's permissions, as four octal digits."),
		modules.Define[userCall]("file.get_user", "Returns the name of a path's owner."),
		modules.Define[groupCall]("file.get_group", "Returns the name of a path's group."),
		modules.Define[uidCall]("file.get_uid", "Returns the number of a path's owner."),
		modules.Define[gidCall]("file.get_gid", "Returns the number of a path's group."),
		modules.Define[userToUIDCall]("file.user_to_uid", "Returns a user's number, or empty text."),
		modules.Define[groupToGIDCall]("file.group_to_gid", "Returns a group's number, or empty text."),
		modules.Define[uidToUserCall]("file.uid_to_user", "Returns the name of a user's number."),
		modules.Define[gidToGroupCall]("file.gid_to_group", "Returns the name of a group's number."),
		modules.Define[readdirCall]("file.readdir", "Lists a directory, starting with . and .. as Salt does."),
		modules.Define[readlinkCall]("file.readlink", "Returns where a symbolic link points."),
		modules.Define[diskUsageCall]("file.diskusage", "Returns the bytes in a file, or in all the files below a directory."),
		modules.Define[findCall]("file.find", "Lists or deletes the paths below a directory that meet some criteria."),

		modules.Define[readCall]("file.read", "Returns a file's content."),
		modules.Define[hashCall]("file.get_hash", "Returns a file's digest."),
		modules.Define[hashCall]("file.get_sum", "Is file.get_hash."),
		modules.Define[checkHashCall]("file.check_hash", "Tells whether a file has a digest."),
		modules.Define[sourceSumCall]("file.get_source_sum", "Returns the digest that a source_hash stands for."),
		modules.Define[diffCall]("file.get_diff", "Returns the unified diff of two files or sources."),
		modules.Define[containsCall]("file.contains", "Tells whether a file holds some text."),
		modules.Define[containsRegexCall]("file.contains_regex", "Tells whether a line of a file matches a regular expression."),
		modules.Define[grepCall]("file.grep", "Runs grep on the files that match a glob, and returns its output and status."),
		modules.Define[templateCall]("file.apply_template_on_contents", "Renders text as a template."),

		modules.Define[basenameCall]("file.basename", "Returns what follows the last slash of a path."),
		modules.Define[dirnameCall]("file.dirname", "Returns what comes before the last slash of a path."),
		modules.Define[joinCall]("file.join", "Joins paths; an absolute one starts afresh."),
		modules.Define[normpathCall]("file.normpath", "Returns a path without needless slashes and dots."),

		modules.Define[writeCall]("file.write", "Replaces a file's content with some lines."),
		modules.Define[touchCall]("file.touch", "Creates an empty file, or sets a path's time."),
		modules.Define[mkdirCall]("file.mkdir", "Creates a directory and its parents."),
		modules.Define[makedirsCall]("file.makedirs", "Creates the directories above a path, and the path too if it ends in a slash."),
		modules.Define[removeCall]("file.remove", "Removes a file, link or tree, and tells whether there was one."),
		modules.Define[rmdirCall]("file.rmdir", "Removes a directory if it is empty, or the empty directories of a tree."),
		modules.Define[copyCall]("file.copy", "Copies a file or tree with its owner and mode."),
		modules.Define[renameCall]("file.rename", "Renames a path."),
		modules.Define[moveCall]("file.move", "Moves a path to another, or into a directory."),
		modules.Define[symlinkCall]("file.symlink", "Creates a symbolic link."),
		modules.Define[linkCall]("file.link", "Gives a file another name."),
		modules.Define[chownCall]("file.chown", "Sets the owner and group of what a path leads to."),
		modules.Define[lchownCall]("file.lchown", "Sets the owner and group of a path, without following a link."),
		modules.Define[chgrpCall]("file.chgrp", "Sets the group of what a path leads to."),
		modules.Define[checkPermsCall]("file.check_perms", "Sets a path's owner and mode, and returns a state's result."),
		modules.Define[setModeCall]("file.set_mode", "Sets the permissions of what a path leads to, and returns them."),
	)
}
