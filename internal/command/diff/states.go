package diff

import (
	"maps"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/journal"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

// Effects returns how the states of two applied renderings of a node differ, and what follows from that.
func Effects(old, updated *sim.Rendering) []Change {
	// Either side masks all that is printed.
	old.LearnLabels(updated.States)
	updated.LearnLabels(old.States)
	c := &comparison{masks: masks{old.Secrets, updated.Secrets}, old: old, updated: updated, acting: map[*low.Chunk]bool{}, fresh: map[*low.Chunk]bool{}}
	c.states()
	c.failures()
	c.files()
	c.reactions()
	c.leftBehind()
	return c.changes
}

type comparison struct {
	masks
	old, updated *sim.Rendering
	// acting holds the new states that would change a node which the old ones have set up.
	acting map[*low.Chunk]bool
	// fresh holds those that the old side lacks.
	fresh   map[*low.Chunk]bool
	changes []Change
}

func (c *comparison) add(kind Kind, action Action, subject string, source diag.Pos, detail string) {
	c.changes = append(c.changes, Change{Heading: Heading{kind, action, c.label(subject)}, Source: source, Detail: endLine(detail)})
}

func (c *comparison) addState(action Action, state *low.Chunk, detail string) {
	c.add(State, action, sim.Label(state), state.Pos, detail)
	c.changes[len(c.changes)-1].Removes = c.acting[state] && removes(c.updated.Job.Decoded(state))
}

// removes goes by Salt's naming for a state that cannot say so, such as a formula's own.
func removes(state engine.Decoded) bool {
	if keeper, ok := state.State.(states.Keeper); ok {
		_, present := keeper.Goal().Thing()
		return !present
	}
	_, isRemover := state.State.(states.Remover)
	return isRemover || state.Function == "absent"
}

// identity is what makes two states of different sides the same one.
func identity(state *low.Chunk) [3]string {
	if state.Listed {
		return [3]string{state.Module, state.ID, state.Name}
	}
	return [3]string{state.Module, state.ID}
}

func (c *comparison) states() {
	gone := make(map[[3]string]*low.Chunk, len(c.old.States))
	for _, state := range c.old.States {
		gone[identity(state)] = state
	}
	for _, state := range c.updated.States {
		earlier := gone[identity(state)]
		delete(gone, identity(state))
		if earlier == nil {
			c.acting[state], c.fresh[state] = true, true
			detail := ""
			if arguments := c.updated.ShownArguments(state); arguments.Len() > 0 {
				detail = c.about(state).document(valueDiff(nil, c.value("", arguments)))
			}
			c.addState(Added, state, detail)
			continue
		}
		before, after := sim.Arguments(earlier), sim.Arguments(state)
		shownBefore, shownAfter := c.old.ShownArguments(earlier), c.updated.ShownArguments(state)
		if earlier.Function != state.Function {
			for _, arguments := range []*value.Dict{before, shownBefore} {
				arguments.With("function", value.Str(earlier.Function))
			}
			for _, arguments := range []*value.Dict{after, shownAfter} {
				arguments.With("function", value.Str(state.Function))
			}
		}
		if !Same(before, after) {
			c.acting[state] = !Same(c.effective(state, before), c.effective(state, after))
			c.addState(Changed, state, c.about(state).document(valueDiff(c.value("", shownBefore), c.value("", shownAfter))))
		}
		c.inputs(earlier, state)
	}
	for _, state := range c.old.States {
		if gone[identity(state)] != nil {
			c.add(State, Removed, sim.Label(state), state.Pos, "")
		}
	}
}

// inputs only names a script or an archive that differs, since no run shows its content either.
func (c *comparison) inputs(earlier, state *low.Chunk) {
	before, after := c.old.Inputs[earlier], c.updated.Inputs[state]
	for _, url := range slices.Sorted(maps.Keys(after)) {
		if before[url] == nil {
			continue
		}
		if same, _ := host.SameContent(before[url], after[url]); !same {
			c.acting[state] = true
			c.addState(Changed, state, c.about(state).text(url+" has another content"))
		}
	}
}

// effective leaves out the arguments that say when a state runs, and those that only lead to a content
// which is compared itself.
func (c *comparison) effective(state *low.Chunk, arguments *value.Dict) *value.Dict {
	written := c.updated.Files[host.Path(state.Name)]
	known := written != nil && written.Content != nil
	return value.DictOf(slices.DeleteFunc(slices.Clone(arguments.Entries()), func(entry value.Entry) bool {
		switch name := value.Text(entry.Key); name {
		case "source", "template", "context", "defaults", "contents", "contents_pillar", "dataset", "dataset_pillar":
			return known
		default:
			return high.IsRequisite(name) || name == "order" || name == "makedirs" || name == "show_changes"
		}
	}))
}

// failures adds the states that fail on the simulated node, and did not before.
func (c *comparison) failures() {
	before := map[[3]string]bool{}
	for _, result := range c.old.Failures() {
		before[identity(result.Chunk)] = true
	}
	for _, result := range c.updated.Failures() {
		if !before[identity(result.Chunk)] && result.Err != nil {
			c.add(State, Fails, sim.Label(result.Chunk), result.Chunk.Pos, c.text(diag.Split(result.Err)[0].Summary()))
		}
	}
}

func (c *comparison) files() {
	for _, path := range slices.Sorted(maps.Keys(c.updated.Files)) {
		before, after := c.old.Files[path], c.updated.Files[path]
		if after.Content == nil {
			if before != nil && before.Content != nil {
				c.add(File, Changed, string(path), after.States[0].Pos, "its content cannot be told: "+diag.Split(after.Err)[0].Summary())
			}
			continue
		}
		old, action := host.Content(host.Bytes{}), Added
		if before != nil && before.Content != nil {
			if same, _ := host.SameContent(before.Content, after.Content); same {
				continue
			}
			old, action = before.Content, Changed
		}
		for _, state := range after.States {
			c.acting[state] = true
		}
		detail := file.Hidden
		if hidden := after.Hidden() || before != nil && before.Hidden(); !hidden || c.updated.Secrets == nil {
			detail = contentDiff(old, after.Content)
			if private := after.Private || before != nil && before.Private; private && c.updated.Secrets != nil && strings.Contains(detail, "\n") {
				detail = file.DiffWithoutValues(c.text(detail))
			}
			detail = c.document(detail)
		}
		c.add(File, action, string(path), after.States[0].Pos, detail)
	}
}

func contentDiff(old, updated host.Content) string {
	before, _ := file.Show(old)
	after, _ := file.Show(updated)
	if before == after {
		return before // Both are binary, large or empty.
	}
	return textDiff(before, after)
}

// reactions follows watches in running order, as a restart may set off others. Listeners come last.
func (c *comparison) reactions() {
	for _, kinds := range [][]low.Kind{{low.Watch, low.WatchAny, low.Onchanges, low.OnchangesAny}, {low.Listen}} {
		for _, state := range c.updated.States {
			causes, watches := c.causes(state, kinds)
			if action := reactionOf(c.updated.Job.Decoded(state), watches); len(causes) > 0 && action != "" && !c.fresh[state] {
				subject := sim.Label(state)
				if action != Runs {
					subject = state.Name
				}
				c.acting[state] = true
				c.add(Reaction, action, subject, state.Pos, c.about(state).text("because of "+strings.Join(causes, ", ")))
			}
		}
	}
}

// causes returns the acting states that one names by the given requisites, and whether it watches any.
func (c *comparison) causes(state *low.Chunk, kinds []low.Kind) (ids []string, watches bool) {
	for _, requisite := range state.Requisites {
		for _, target := range requisite.Targets {
			if slices.Contains(kinds, requisite.Kind) && c.acting[target] {
				ids = append(ids, target.ID)
				watches = watches || requisite.Kind != low.Onchanges && requisite.Kind != low.OnchangesAny
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), watches
}

// reactionOf is empty for a state to which watch means no more than require.
func reactionOf(state engine.Decoded, watches bool) Action {
	if !watches {
		return Runs
	}
	decoded := state.State
	if decoded == nil && state.Definition.New != nil {
		decoded = state.Definition.New()
	}
	if reactor, ok := decoded.(states.Reactor); ok {
		return Action(reactor.Reaction())
	}
	return ""
}

func (c *comparison) leftBehind() {
	if c.old.Job == nil {
		return
	}
	settled := map[host.Thing]bool{}
	if c.updated.Job != nil {
		settled = c.updated.Job.Enclosing()
		for _, claim := range c.updated.Job.Claims() {
			settled[claim.Thing] = true
		}
	}
	claims := c.old.Job.Claims()
	slices.SortStableFunc(claims, func(a, b journal.Claim) int { return host.ByUrgency(a.Thing, b.Thing) })
	for _, claim := range claims {
		if (claim.Created || !claim.InPlace) && !settled[claim.Thing] && (c.updated.Job == nil || !c.updated.Job.LooksAfter(claim.Thing)) {
			c.add(Unmanaged, Left, claim.String(), diag.Pos{}, "")
		}
		settled[claim.Thing] = true
	}
}
