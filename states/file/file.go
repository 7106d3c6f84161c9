// Package file holds the states that manage files, folders and links.
package file

import (
	"context"
	"path"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

// States lists the file family.
func States() []states.Definition {
	onPaths := states.About(host.FileThing, append(editStates(),
		states.Define[Managed]("file.managed", "Keeps a file's content, owner and mode as given."),
		states.Define[Directory]("file.directory", "Keeps a directory in place, and optionally sets owners and modes inside it or clears it."),
		states.Define[Absent]("file.absent", "Removes a file, a link or a whole directory."),
		states.Define[Symlink]("file.symlink", "Keeps a symbolic link pointing at its target."),
		states.Define[Hardlink]("file.hardlink", "Keeps a path as another name of a file."),
		states.Define[Recurse]("file.recurse", "Keeps a directory filled from a directory of the file roots."),
		states.Define[Copy]("file.copy", "Copies a file or directory of the node, unless the copy exists."),
		states.Define[Rename]("file.rename", "Moves a file or directory, unless it has been moved."),
		states.Define[Touch]("file.touch", "Creates an empty file or sets a path's time. It reports a change on every run."),
		states.Define[Exists]("file.exists", "Fails unless a path exists."),
		states.Define[Missing]("file.missing", "Fails if a path exists."),
		states.Define[Serialize]("file.serialize", "Keeps data in a file as YAML, JSON or another format."),
		states.Define[Decode]("file.decode", "Keeps a file's content equal to some base64 text, decoded."),
		states.Define[Pruned]("file.pruned", "Removes a directory if it is empty, or the empty directories of a tree."),
		states.Define[Mknod]("file.mknod", "Keeps a device or a named pipe in place."),
		states.Define[RetentionSchedule]("file.retention_schedule", "Thins out the dated backups in a directory."),
		states.Define[Tidied]("file.tidied", "Removes the old or large files below a directory."),
	))
	return append(onPaths, cacheStates()...)
}

// ownsPath is the answer of a states.Owner that keeps one path in place.
func ownsPath(name file.Name) []host.Thing {
	return []host.Thing{{Kind: host.FileThing, Name: path.Clean(string(name))}}
}

// entryAt returns the path that a name stands for and what is there, without following a link.
func entryAt(view host.View, name file.Name) (host.Path, host.Info, error) {
	at, err := name.On(view)
	if err != nil {
		return "", host.Info{}, err
	}
	info, err := host.OrAbsent(view.Lstat(at))
	return at, info, err
}

// pathChange is the changes of a state that reports one path under one key.
func pathChange(key string, at host.Path) *value.Dict {
	return value.NewDict().With(key, value.Str(at))
}

// planSteps returns the plan that makes the steps, with its reports before and after.
func planSteps(preview, done states.Report, steps file.Steps) states.Plan {
	return states.Plan{Preview: preview, Apply: func(_ context.Context, h host.Host) (states.Report, error) {
		if err := steps.Run(h); err != nil {
			return states.Report{}, err
		}
		return done, nil
	}}
}

// planDisplacing is planSteps for a change that may remove things on its way. Its preview names them.
func planDisplacing(preview, done states.Report, steps file.Steps) states.Plan {
	if removed := steps.Removed(); len(removed) > 0 {
		preview.Changes = preview.Changes.Copy().With("removed", value.Strings(removed))
	}
	return planSteps(preview, done, steps)
}

func textOf(source *fileroots.File) func() *diag.Source {
	return func() *diag.Source {
		text, _ := source.Source() // binary content is no text
		return text
	}
}
