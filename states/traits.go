package states

import (
	"context"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// What a state can say about itself. The engine, validate and diff ask these, and name no family.

// Watcher is a state that reacts to watch and listen, as with Salt's mod_watch.
type Watcher interface {
	State
	// React is planned when a watched state has changed and this one, having run, changed nothing
	// or set Report.StillReact.
	React(context.Context, *Env) (Plan, error)
}

// Reactor is a Watcher that can say what its reaction is, for diff.
type Reactor interface {
	Reaction() Reaction
}

// Reaction is what a state does when a watch fires.
type Reaction string

const (
	Runs     Reaction = "runs"
	Restarts Reaction = "restarts"
	Reloads  Reaction = "reloads"
)

// Announcer is a state that tells the host what it will ask about. The engine calls Announce on all
// states before the first runs, so that one query can answer them all.
type Announcer interface {
	Announce(host.View)
}

// Starter is a state that can begin slow work which changes nothing, such as a refresh, while earlier states run.
type Starter interface {
	Start(context.Context, host.Host)
}

// Checker is a state that can tell from the project alone that it would fail. The engine asks before any state runs.
type Checker interface {
	Check(*minion.Env) error
}

// Owner is a state that keeps things in place, which a later run can list once no state owns them.
type Owner interface {
	Owns() []host.Thing
}

// Remover is a state that takes things away without having their name: with their folder, or in a list.
type Remover interface {
	Removes(host.Thing) bool
}

// Pruner is a state with which gosalt prune removes things of one kind. Give one only to a kind that holds no data,
// and whose removal undo can take back.
type Pruner interface {
	// Prunes works on the zero value. It returns the arguments for a thing of its kind, and nil for any other.
	// An error says why the thing must stay. doomed are all that are to go.
	Prunes(ctx context.Context, env *minion.Env, thing host.Thing, doomed []host.Thing) (*value.Dict, error)
}

// Naming is Prunes for a state that needs nothing but the name.
func Naming(kind string, thing host.Thing) *value.Dict {
	if thing.Kind != kind {
		return nil
	}
	return value.NewDict().With("name", value.Str(thing.Name))
}

// Keeper is a state about one record. Package goal has the two kinds of Goal.
type Keeper interface {
	// Goal asks the machine nothing, and works on the zero value too.
	Goal() Goal
}

// Goal is a record, and whether it is to be present.
type Goal interface {
	State
	Recorder
	Thing() (thing host.Thing, present bool)
	// Has looks for another record of the same kind and place.
	Has(ctx context.Context, env *minion.Env, name string) (bool, error)
}

// Recorder makes a kind of record known. A family needs one for each kind that no Keeper has.
type Recorder interface {
	// Records works on the zero value too.
	Records() record.Shape
}

// Seeker is an Owner of records that can look for one again, when no state owns it any more.
type Seeker interface {
	Recorder
	// Seek works on the zero value, so the record's name and place must be enough to find it.
	Seek(ctx context.Context, env *minion.Env, record host.Thing) (bool, error)
}

// Minder is a state that may keep records which it cannot list, such as those of a file. None of them is left behind.
type Minder interface {
	Minds(record host.Thing) bool
}

// Shapes returns the kinds of record that the states know, by name.
func Shapes(definitions []Definition) map[string]record.Shape {
	shapes := map[string]record.Shape{}
	for _, definition := range definitions {
		state := definition.New()
		if keeper, ok := state.(Keeper); ok {
			state = keeper.Goal()
		}
		if recorder, ok := state.(Recorder); ok && !recorder.Records().IsInFiles() {
			shapes[recorder.Records().Kind] = recorder.Records()
		}
	}
	return shapes
}

// Owned returns what a state keeps in place. The state may be nil.
func Owned(state State) []host.Thing {
	if owner, ok := state.(Owner); ok {
		return owner.Owns()
	}
	if keeper, ok := state.(Keeper); ok {
		if thing, present := keeper.Goal().Thing(); present {
			return []host.Thing{thing}
		}
	}
	return nil
}

// Writer is a state that decides the whole content of files.
type Writer interface {
	// Writes reads only the file roots. It leaves out what it cannot find, which Plan reports.
	Writes(context.Context, *Env) []Content
	// Fresh returns the state as it acts where its files are still missing.
	Fresh() State
}

// Content is a file that a Writer writes.
type Content struct {
	Path host.Path
	// Text reads the source as it is written. It is nil if that is not at hand, and returns nil for what is no text.
	Text func() *diag.Source
	// Templated says that the source is rendered first.
	Templated bool
	// Private says that the state's arguments alone keep the values out of reports: by a mode that others
	// cannot read, or by content from the pillar. Hidden and Shown are show_changes: false and true.
	Private, Hidden, Shown bool
}

// Merger is an Owner of a file that may keep what others have written there.
type Merger interface {
	Merges() bool
}

// Linker is a state that makes a link.
type Linker interface {
	// LinksTo returns where it leads, which need not exist.
	LinksTo() host.Path
}

// Messenger is a state whose warnings are its author's own words, which validate passes on.
type Messenger interface {
	Messages() []string
}

// Sharer is an Owner of paths that another state may own as well.
type Sharer interface {
	Sharing() Sharing
}

// Sharing says with whom a state can share a path.
type Sharing int

// The degrees of sharing.
const (
	// Alone is the default: a second owner would undo the first.
	Alone Sharing = iota
	// AsFolder shares with others that fill the same folder.
	AsFolder
	// WithAnyone is a state that only sets permissions.
	WithAnyone
)

// Commander is a state that runs a command of the author's.
type Commander interface {
	// Repeats reports whether it counts as a change each time that it runs.
	Repeats() bool
	// Interpreter is the shell that gets its guards, or "" for the usual one.
	Interpreter() string
}

// OneLiner is a Commander whose name is a line for that shell.
type OneLiner interface {
	Line() string
}
