// Package doc describes all that gosalt takes, for `gosalt doc` and the generated reference.
package doc

import (
	"maps"
	"slices"

	"gosalt/engine"
	"gosalt/engine/project"
	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
	"gosalt/internal/source/config"
	"gosalt/states/all"
)

//go:generate go test -run TestReferenceIsCurrent -regenerate

// Catalog documents what gosalt has without any formula.
func Catalog() catalog.Catalog {
	return catalog.Catalog{
		States: catalog.Describe(slices.Values(all.States())), Functions: catalog.Describe(maps.Values(project.Functions())),
		Globals: globals(), Requisites: requisites(),
		Settings: catalog.Entry{
			Name: "settings", Doc: "The keys of gosalt.yml, or of Salt's file minion. Templates can read any other key in opts.",
			Parameters: slices.DeleteFunc(slices.Clone(args.Parameters(&config.Config{})), func(p *args.Parameter) bool { return p.Kind == args.Extra }),
		},
	}
}

func parameter(doc string, names ...string) *args.Parameter {
	return &args.Parameter{Names: names, Doc: doc}
}

// globals adds the arguments that compiling has used up by the time that engine.Globals are read.
func globals() catalog.Entry {
	parameters := []*args.Parameter{
		parameter("Makes one state for each name of a list. A name may be a mapping to further arguments.", "names"),
		parameter("When the state runs, unless requisites say otherwise: a number, first or last.", "order"),
	}
	for _, declared := range args.Parameters(&engine.Globals{}) {
		own := *declared
		own.Names = slices.DeleteFunc(slices.Clone(own.Names), func(name string) bool { return name == "order" })
		parameters = append(parameters, &own)
	}
	return catalog.Entry{Name: "globals", Doc: "Every state takes these, besides its requisites.", Parameters: parameters}
}

func requisites() catalog.Entry {
	parameters := []*args.Parameter{
		parameter("Run after these states, and only if all of them succeed.", "require"),
		parameter("Run after these states, and only if one of them succeeds.", "require_any"),
		parameter("As require, and react if one of them changes: a service restarts, for example.", "watch"),
		parameter("As require_any, and react if one of them changes.", "watch_any"),
		parameter("Run only if one of these states changes, and none fails.", "onchanges"),
		parameter("Run only if one of these states changes.", "onchanges_any"),
		parameter("Run only if one of these states fails.", "onfail", "onfail_any"),
		parameter("Run only if all of these states fail.", "onfail_all"),
		parameter("Run before these states, and only if a dry run says that one of them will change.", "prereq"),
		parameter("React at the end of the run if one of these states has changed. The order stays as it is.", "listen"),
		parameter("Take the arguments of these states as defaults.", "use"),
	}
	for _, name := range []string{"require", "watch", "onchanges", "onfail", "prereq", "listen", "use"} {
		parameters = append(parameters, parameter("Add this state to the "+name+" of those listed.", name+"_in"))
	}
	return catalog.Entry{
		Name: "requisites", Parameters: parameters,
		Doc: "Each is a list of other states, written as an ID, as MODULE: ID-or-name, or as sls: NAME. Globs are allowed.",
	}
}
