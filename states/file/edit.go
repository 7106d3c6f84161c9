package file

import (
	"context"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

func editStates() []states.Definition {
	return []states.Definition{
		states.Define[Replace]("file.replace", "Replaces the matches of a regular expression in a file."),
		states.Define[Line]("file.line", "Inserts, replaces or deletes a line of a file."),
		states.Define[Append]("file.append", "Adds text at the end of a file, unless the file has it."),
		states.Define[Prepend]("file.prepend", "Adds text at the start of a file, unless the file has it."),
		states.Define[Comment]("file.comment", "Comments out the lines that match."),
		states.Define[Uncomment]("file.uncomment", "Uncomments the lines that match."),
		states.Define[BlockReplace]("file.blockreplace", "Keeps the lines between two markers as given."),
		states.Define[KeyValue]("file.keyvalue", "Sets keys in a file of key=value lines."),
		states.Define[Patch]("file.patch", "Applies a patch to a file or directory, unless it has been applied."),
		states.Define[Accumulated]("file.accumulated", "Gathers text for a template or a block that runs later."),
	}
}

// Edited holds the arguments that name the file of an edit.
type Edited struct {
	Name file.Name `salt:"name,required" doc:"The file to edit. A link is followed."`
	file.Encoding
}

// read returns the file. With optional it need not exist.
func (e Edited) read(env *states.Env, optional bool) (file.Document, error) {
	return e.ReadDocument(env.View(), e.Name, optional)
}

const noEditNeeded = "No changes needed to be made"

// revision is a new text for a file, with the comment for each outcome.
type revision struct {
	file.Document
	file.Saving
	updated                  string
	unchanged, pending, done string
	// attrs are those that the file lacks, and described is their report.
	attrs     host.Attrs
	described *value.Dict
}

// revise applies edit to a document, with the comments that most edits share.
func revise(doc file.Document, saving file.Saving, edit func(string) (string, error)) (revision, error) {
	updated, err := edit(doc.Text)
	return revision{
		Document: doc, Saving: saving, updated: updated,
		unchanged: noEditNeeded, pending: "Changes would be made", done: "Changes were made",
	}, err
}

func (r revision) plan(env *states.Env) states.Plan {
	changes := value.NewDict()
	switch {
	case r.updated != r.Text:
		changes.With("diff", r.Change(env.Env, r.Document, r.updated, r.attrs.Mode))
	case !r.Exists():
		changes.With("new", value.Str(r.Path))
	}
	rewrite := changes.Len() > 0
	for key, item := range r.described.All() {
		changes.Set(key, item)
	}
	if changes.Len() == 0 {
		return states.Unchanged("%s", r.unchanged)
	}
	return states.Plan{
		Preview: states.Report{Comment: r.pending, Changes: changes},
		Apply: func(_ context.Context, h host.Host) (states.Report, error) {
			if err := r.write(h, rewrite); err != nil {
				return states.Report{}, err
			}
			return states.Report{Comment: r.done, Changes: changes}, nil
		},
	}
}

func (r revision) write(h host.Host, rewrite bool) error {
	if !rewrite {
		return h.SetAttrs(r.Path, r.attrs)
	}
	if err := host.MakeDirs(h, r.Path.Dir(), host.Attrs{}); err != nil {
		return err
	}
	return r.Save(h, r.updated, r.Backup, r.attrs)
}
