// Package slsutil is the execution functions that help to write templates.
package slsutil

import (
	"cmp"
	"context"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	finding := func(name, doc string, files, dirs bool) modules.Definition {
		return modules.Definition{Name: name, Doc: doc, New: func() modules.Function { return &Exists{files: files, dirs: dirs} }}
	}
	return []modules.Definition{
		modules.Define[Update]("slsutil.update", "Merges one mapping into another, which it changes and returns."),
		modules.Define[Merge]("slsutil.merge", "Returns one mapping merged over another."),
		modules.Define[MergeAll]("slsutil.merge_all", "Returns a list of mappings merged, each over those before it."),
		modules.Define[Render]("slsutil.renderer", "Renders a file or a text through a pipeline."),
		modules.Define[Serialize]("slsutil.serialize", "Writes data as YAML, JSON or another format."),
		modules.Define[Deserialize]("slsutil.deserialize", "Reads data from YAML, JSON or another format."),
		modules.Define[Banner]("slsutil.banner", "Returns a boxed comment that says that a file is managed."),
		modules.Define[BoolText]("slsutil.boolstr", "Returns one of two texts, by the truth of a value."),
		finding("slsutil.file_exists", "Reports whether the file roots hold a file.", true, false),
		finding("slsutil.dir_exists", "Reports whether the file roots hold a directory.", false, true),
		finding("slsutil.path_exists", "Reports whether the file roots hold a file or directory.", true, true),
		modules.Define[FindUp]("slsutil.findup", "Returns the nearest of some names in a directory of the file roots or above it."),
	}
}

type BoolText struct {
	Value value.Value `salt:"value,required" doc:"The value to judge."`
	True  value.Value `salt:"true" doc:"The answer if it is true; by default the text true."`
	False value.Value `salt:"false" doc:"The answer otherwise; by default the text false."`
}

func (b *BoolText) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if value.Truth(b.Value) {
		return cmp.Or[value.Value](b.True, value.Str("true")), nil
	}
	return cmp.Or[value.Value](b.False, value.Str("false")), nil
}
