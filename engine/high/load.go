package high

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/minion"
	"gosalt/internal/minion/topfile"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

// firstOrder is where Salt starts to number states that have no `order`.
const firstOrder = 10000

// Faults that a caller may tell apart.
var (
	ErrNoState = errors.New("no such state is part of this run")
	ErrNoSLS   = errors.New("No matching sls found")           //nolint:staticcheck // Salt's words
	ErrMutual  = errors.New("A recursive requisite was found") //nolint:staticcheck // Salt's words
)

type loader struct {
	*High
	env  *minion.Env
	seen map[[2]string]bool
	// without are the SLS files that are not rendered.
	without  []string
	salvages bool
	// includers are the SLS files whose includes are being read, the nearest first.
	includers []string
	nextOrder value.Int
	faults    diag.List
}

func newLoader(env *minion.Env) *loader {
	return &loader{High: newHigh(), env: env, seen: map[[2]string]bool{}, nextOrder: firstOrder}
}

// Load renders the named SLS files and all that they include. It reports every fault that it finds,
// and returns what could be read along with them.
func Load(ctx context.Context, env *minion.Env, names []topfile.Name) (*High, error) {
	return newLoader(env).loadAll(ctx, names)
}

// Salvage is Load for a simulation. It still follows the plain includes of an SLS that does not render, or that without names.
func Salvage(ctx context.Context, env *minion.Env, names []topfile.Name, without []string) (*High, error) {
	loader := newLoader(env)
	loader.salvages = true
	loader.without = without
	return loader.loadAll(ctx, names)
}

func (l *loader) loadAll(ctx context.Context, names []topfile.Name) (*High, error) {
	for _, name := range names {
		if l.extensions == nil {
			l.beforeExtend = len(l.Blocks)
		}
		if l.exclusions == nil {
			l.beforeExclude = len(l.Blocks)
		}
		l.loadMatching(ctx, name)
	}
	l.checkMutualRequisites()
	return l.High, l.faults.Err()
}

// FromData reads one SLS that is data already.
func FromData(ctx context.Context, env *minion.Env, data value.Value) (*High, error) {
	loader := newLoader(env)
	loader.read(ctx, topfile.Name{Env: env.Saltenv}, "", data)
	loader.checkMutualRequisites()
	return loader.High, loader.faults.Err()
}

// loadMatching loads what a name or glob stands for, and returns those names.
func (l *loader) loadMatching(ctx context.Context, name topfile.Name) []string {
	matches, err := l.env.Files.MatchSLS(name.Env, name.SLS)
	l.faults.Add(diag.At(name.Pos, err))
	for _, name.SLS = range matches {
		if key := [2]string{name.Env, name.SLS}; !l.seen[key] && ctx.Err() == nil {
			l.seen[key] = true
			l.load(ctx, name)
		}
	}
	return matches
}

func (l *loader) load(ctx context.Context, name topfile.Name) {
	if slices.Contains(l.without, name.SLS) {
		l.passOver(ctx, name)
		return
	}
	file, err := l.env.Files.FindSLS(name.Env, name.SLS)
	if errors.Is(err, fileroots.ErrNotFound) {
		known, _ := l.env.Files.SLSNames(name.Env)
		l.Broken[name.SLS] = diag.Errorf(name.Pos, "%w for '%s' in env '%s'", ErrNoSLS, name.SLS, name.Env).
			Suggest(name.SLS, slices.Values(known))
		l.faults.Add(l.Broken[name.SLS])
		return
	}
	var data value.Value
	if err == nil {
		data, err = l.env.In(name.Env).RenderSLS(ctx, file, name.SLS, nil)
	}
	if err != nil {
		l.fail(name, diag.At(name.Pos, err))
		l.passOver(ctx, name)
		return
	}
	if source, err := file.Source(); err == nil {
		name.Pos = source.At(1)
	}
	l.read(ctx, name, file.Path, data)
}

func (l *loader) passOver(ctx context.Context, name topfile.Name) {
	file, err := l.env.Files.FindSLS(name.Env, name.SLS)
	if err != nil || !l.salvages {
		return
	}
	if source, err := file.Source(); err == nil {
		l.read(ctx, name, file.Path, PlainIncludes(source))
	}
}

// fail names the SLS too, since the fault may lie in a file that many import.
func (l *loader) fail(name topfile.Name, err error) {
	if err != nil {
		l.Broken[name.SLS] = err
	}
	l.faults.Add(diag.Each(err, func(fault *diag.Error) {
		*fault = *fault.Note(fmt.Sprintf("in SLS '%s:%s'", name.Env, name.SLS))
	}))
}

func (l *loader) read(ctx context.Context, name topfile.Name, path string, data value.Value) {
	l.Includes[name.SLS] = nil
	if !value.Truth(data) {
		return
	}
	entries, ok := data.(*value.Dict)
	if !ok {
		l.fail(name, diag.Errorf(name.Pos, "the SLS must render to a mapping of IDs, but is a %s", data.Type()))
		return
	}
	sls := parseSLS(name, path, entries)
	l.fail(name, sls.faults.Err())
	for _, block := range sls.blocks {
		l.add(block)
	}
	l.extensions = append(l.extensions, sls.extensions...)
	l.Exclude(sls.exclusions...)
	l.Warnings = append(l.Warnings, sls.warnings...)
	outer := l.includers
	l.includers = slices.Concat([]string{name.SLS}, outer)
	for _, include := range sls.includes {
		matches := l.loadMatching(ctx, include)
		l.Includes[name.SLS] = append(l.Includes[name.SLS], matches...)
	}
	l.includers = outer
	// Numbering comes last, so that included states run first.
	if l.env.Config.StateAutoOrder {
		l.number(sls.blocks)
	}
}

func (l *loader) add(block *Block) {
	if other := l.byID[block.ID]; other != nil {
		l.faults.Add(diag.Errorf(block.Pos, "the ID '%s' is in both SLS '%s:%s' and SLS '%s:%s'; IDs must be unique",
			block.ID, other.Env, other.SLS, block.Env, block.SLS).Note("the other is at " + other.Pos.String()))
		return
	}
	block.IncludedFrom = l.includers
	l.byID[block.ID] = block
	l.Blocks = append(l.Blocks, block)
}

func (l *loader) number(blocks []*Block) {
	for _, block := range blocks {
		for _, declaration := range block.Declarations {
			if !declaration.has("order") {
				order := value.Entry{Key: value.Str("order"), Value: l.nextOrder}
				declaration.Arguments = append(declaration.Arguments, order)
				declaration.written = append(declaration.written, value.DictOf([]value.Entry{order}))
				l.nextOrder++
			}
		}
	}
}

// checkMutualRequisites refuses two states that name each other, as Salt does while it compiles.
// Longer cycles fail only their members.
func (l *loader) checkMutualRequisites() {
	type edge struct{ from, to Reference }
	// Only an edge to a state that is still to come can meet its reverse later, and most point back.
	edges, passed := map[edge]bool{}, make(map[string]bool, len(l.Blocks))
	for _, block := range l.Blocks {
		for _, declaration := range block.Declarations {
			from := Reference{Module: declaration.Module, Target: block.ID}
			for _, argument := range declaration.Arguments {
				if !slices.Contains([]string{"require", "watch", "onchanges"}, value.Text(argument.Key)) {
					continue
				}
				for to, pos := range References(argument) {
					if !passed[to.Target] {
						edges[edge{from, to}] = true
					}
					if edges[edge{to, from}] {
						l.faults.Addf(pos, "%w in SLS '%s': '%s' and '%s' wait for each other", ErrMutual, block.SLS, block.ID, to.Target)
					}
				}
			}
		}
		passed[block.ID] = true
	}
}
