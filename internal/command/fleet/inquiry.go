package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag"
	"gosalt/internal/minion/master"
	"gosalt/internal/minion/target"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// inquiry is what has been found out about a node, by connections that apply nothing.
type inquiry struct {
	mutex sync.Mutex
	visit *visit
	// err is the first failure. A node that is down is not waited for twice in a stage.
	err       error
	published *published
}

// inquire calls look with a visit that connects if it must.
func (f *Fleet) inquire(ctx context.Context, name string, look func(context.Context, *inquiry) error) error {
	stored, _ := f.inquiries.LoadOrStore(name, &inquiry{})
	s := stored.(*inquiry)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.visit == nil {
		s.visit = &visit{Fleet: f}
		s.visit.plan, s.err = f.plan(ctx, name)
	}
	if s.err != nil {
		return s.err
	}
	f.inquiring <- struct{}{}
	defer func() { <-f.inquiring }()
	ctx, cancel := f.withTimeLimit(ctx)
	defer cancel()
	defer s.visit.close()
	s.err = look(ctx, s)
	return s.err
}

// each calls work for all names, and returns every fault under its node's name.
func (f *Fleet) each(names []string, work func(index int, name string) error) error {
	var group errgroup.Group
	group.SetLimit(f.options.Parallel)
	errs := make([]error, len(names))
	for i, name := range names {
		group.Go(func() error {
			errs[i] = blame(name, work(i, name))
			return nil
		})
	}
	var faults diag.List
	faults.Add(group.Wait())
	for _, err := range errs {
		faults.Add(err)
	}
	return faults.Err()
}

// Select returns the nodes that a compound target matches. Without a model, the target is a list of names.
func (f *Fleet) Select(ctx context.Context, expression string) ([]string, error) {
	isName := !pattern.IsGlob(expression) && !strings.ContainsAny(expression, " @")
	list, isList := strings.CutPrefix(expression, "L@")
	isList = isList && !strings.Contains(list, " ")
	switch hasModel := len(f.project.Names()) > 0; {
	case isName || isList:
		// Unlike a pattern, a name that fits nothing is a mistake.
		for name := range strings.SplitSeq(list, ",") {
			names, err := f.project.Select(name)
			if err != nil {
				return nil, err
			}
			f.named = append(f.named, names...)
		}
		slices.Sort(f.named)
		f.named = slices.Compact(f.named)
		return f.named, nil
	case !hasModel:
		return nil, errors.New("there is no model or roster with nodes to match; name them, as in --on web1,web2")
	}
	names, err := f.match(ctx, question{kind: "compound", expression: expression, selects: true})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("no node matches %q", expression)
	}
	return names, err
}

// question is a target.
type question struct {
	kind, expression string
	among            master.List
	// fromNode marks one that a node has asked, and selects one for the nodes to work on.
	fromNode, selects bool
}

// checkTarget finds a faulty expression once, and not for each node.
func (f *Fleet) checkTarget(asked question) error {
	blank := target.Node{Nodegroups: f.project.Config.Nodegroups, Grains: value.NewDict(), Pillar: value.NewDict()}
	blank.Guarded = asked.fromNode
	_, err := blank.Judge(asked.kind, asked.expression)
	return err
}

// match fails if there is a node of which it cannot tell.
func (f *Fleet) match(ctx context.Context, asked question) ([]string, error) {
	find, _ := f.matches.LoadOrStore(asked, sync.OnceValues(func() ([]string, error) {
		if err := cmp.Or(f.checkTarget(asked), f.project.NameFaults()); err != nil {
			return nil, err
		}
		names := slices.Concat(f.project.NamesIn(asked.among), f.named)
		slices.Sort(names)
		names = slices.Compact(names)
		matched := make([]string, len(names))
		err := f.each(names, func(i int, name string) error {
			verdict, err := f.judge(ctx, name, asked.kind, asked.expression)
			// As a target, it is then reported as unreachable.
			if asked.selects && f.options.SkipUnreachable && errors.Is(err, ssh.ErrUnreachable) {
				matched[i] = name
				return nil
			}
			if verdict == target.Yes {
				matched[i] = name
			}
			return err
		})
		return slices.Clone(slices.DeleteFunc(matched, func(name string) bool { return name == "" })), err
	}))
	return find.(func() ([]string, error))()
}

// judge goes by the name, then by the model, and asks the node only if those leave the answer open.
func (f *Fleet) judge(ctx context.Context, name, kind, expression string) (target.Verdict, error) {
	known := target.Node{ID: name, Nodegroups: f.project.Config.Nodegroups, Known: target.NameOnly}
	verdict, err := known.Judge(kind, expression)
	if verdict != target.Maybe || err != nil {
		return verdict, err
	}
	if drawn := f.sketch(ctx, name); drawn.err == nil || hasClasses(drawn.pillar) {
		known.Pillar = drawn.pillar
		known.Known = target.NameAndPillar
		if drawn.guessed || drawn.err != nil {
			known.Known = target.NameAndClasses
		}
		verdict, err = known.Judge(kind, expression)
		if verdict != target.Maybe || err != nil {
			return verdict, err
		}
	}
	var matchErr error
	err = f.inquire(ctx, name, func(ctx context.Context, s *inquiry) error {
		member, fault := s.visit.load(ctx, Request{})
		broken := &brokenPillar{classes: known.Pillar.Entry(value.Str(classesKey))}
		known.Pillar = member.Env.Pillar
		if fault != nil {
			known.Pillar = value.NewLazyDict(broken)
		}
		known.Grains = member.Env.Grains
		known.Known = target.Everything
		verdict, matchErr = known.Judge(kind, expression)
		if broken.missed {
			matchErr = fault
		}
		return s.visit.grainsErr
	})
	return verdict, cmp.Or(err, matchErr)
}

// brokenPillar stands for a pillar with faults, which matter only to a target that reads it.
type brokenPillar struct {
	classes value.Entry
	missed  bool
}

func (b *brokenPillar) Fill(name string) []value.Entry {
	if name == classesKey && b.classes.Value != nil {
		return []value.Entry{b.classes}
	}
	return b.FillAll()
}

func (b *brokenPillar) FillAll() []value.Entry {
	b.missed = true
	return nil
}
