// Package cp fetches sources: it finds a salt://, local or remote file, checks its digest and renders it.
package cp

import "gosalt/modules"

// Functions lists the cp family.
func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[envsCall]("cp.envs", "Lists the environments of the file roots."),
		modules.Define[listStatesCall]("cp.list_states", "Lists the SLS names of an environment."),
		modules.Define[listFilesCall]("cp.list_master", "Lists the files of an environment."),
		modules.Define[listDirsCall]("cp.list_master_dirs", "Lists the directories of an environment."),
		modules.Define[listLinksCall]("cp.list_master_symlinks", "Maps the links of an environment to their targets."),
		modules.Define[textCall]("cp.get_file_str", "Returns a source's text, or False if there is no such source."),
		modules.Define[hashCall]("cp.hash_file", "Returns a source's SHA-256 digest."),
		modules.Define[isCachedCall]("cp.is_cached", "Returns the path of a source's copy in the cache, or empty text."),
		modules.Define[cacheCall]("cp.cache_file", "Copies a source into the cache and returns its path, or False if there is no such source."),
		modules.Define[getCall]("cp.get_file", "Copies a source to a path, and returns that."),
		modules.Define[getCall]("cp.get_url", "Is cp.get_file."),
		modules.Define[getDirCall]("cp.get_dir", "Copies a directory of the file roots into another, and lists the copies."),
		modules.Define[templateCall]("cp.get_template", "Renders a source to a path, and returns that."),
		modules.Define[pushCall]("cp.push", "Copies a file to the controller, under --on."),
		modules.Define[pushDirCall]("cp.push_dir", "Copies the files of a directory to the controller, under --on."),
	}
}

// Environment is the argument that chooses the file roots.
type Environment struct {
	Saltenv string `salt:"saltenv|env" doc:"The environment of salt:// paths; by default the current one."`
}
