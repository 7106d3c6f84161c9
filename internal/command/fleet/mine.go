package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/command/fleet/wire"
	"gosalt/internal/diag"
	"gosalt/internal/minion/mine"
	"gosalt/internal/minion/target"
	"gosalt/internal/value"
	"gosalt/modules"
	minefunctions "gosalt/modules/mine"
)

// published is a node's mine. It is shared, and never changed.
type published struct {
	answers    *value.Dict
	unanswered map[string]string
	// definitions come from the pillar, so that the controller decides who may read an answer.
	definitions *value.Dict
}

func (s *inquiry) gather(ctx context.Context) error {
	if s.published != nil {
		return nil
	}
	member, err := s.visit.load(ctx, Request{})
	if err != nil {
		return err
	}
	for _, entry := range s.visit.Settings.Entries() {
		member.Env.Config.Opts.Put(entry)
	}
	definitions, err := minefunctions.Definitions(minefunctions.Configured(member.Env))
	if err != nil {
		return err
	}
	task, err := taskFor(member, wire.Mine)
	if err != nil {
		return err
	}
	answers, done, err := s.visit.mapping(ctx, task)
	if err != nil {
		answers, err = s.visit.recall(lastMine, err)
		if err == nil {
			s.published = recalledMine(answers, definitions)
		}
		return err
	}
	s.published = &published{answers, done.Unanswered, definitions}
	secrets := member.Env.Keyring.Secrets
	secrets.Collect(answers)
	s.visit.remember(lastMine, s.published.public(), secrets)
	return nil
}

// public marks the answers that have failed, or are only for some readers.
func (p *published) public() *value.Dict {
	answers := p.answers.Copy()
	for function := range p.unanswered {
		answers.With(function, withheld)
	}
	for function, definition := range p.definitions.All() {
		if value.Truth(modules.ArgumentsOf(definition).Keywords.Field("allow_tgt")) {
			answers.With(value.Text(function), withheld)
		}
	}
	return answers
}

// recalledMine fails the readers of a function that the node publishes by now, and did not then.
func recalledMine(answers, definitions *value.Dict) *published {
	recalled := &published{answers, map[string]string{}, definitions}
	for function := range definitions.Names() {
		if answers.Field(function) == nil {
			recalled.unanswered[function] = "it is unreachable, and has never answered " + function
		}
	}
	for function, answer := range answers.All() {
		if answer == value.Value(withheld) {
			recalled.unanswered[value.Text(function)] = "it is unreachable, and its last answer is not kept: that failed, or may be a secret"
		}
	}
	return recalled
}

// mineFor answers a reader's mine.get. It fails unless every node that matches has been heard. The reader ""
// is the controller, which may read all.
func (f *Fleet) mineFor(ctx context.Context, reader string) mine.Source {
	// Many peers have the same allow_tgt, and judging it may cost a pillar.
	var verdicts sync.Map
	admits := func(allowed question) (target.Verdict, error) {
		if reader == "" {
			return target.Yes, nil
		}
		judge, _ := verdicts.LoadOrStore(allowed, sync.OnceValues(func() (target.Verdict, error) {
			return f.judge(ctx, reader, allowed.kind, allowed.expression)
		}))
		return judge.(func() (target.Verdict, error))()
	}
	return mineFunc(func(query mine.Query) (*value.Dict, error) {
		if err := f.project.NameFaults(); err != nil {
			return nil, &guardedError{"the model cannot list its nodes", err}
		}
		names, err := f.match(ctx, question{kind: query.Kind, expression: query.Target, fromNode: reader != ""})
		found := make([]value.Value, len(names))
		if err == nil {
			err = f.each(names, func(i int, name string) (err error) {
				found[i], err = f.answer(ctx, name, query.Function, admits)
				return err
			})
		}
		if err != nil {
			return nil, incomplete(query, err)
		}
		answers := value.NewDict()
		for i, answer := range found {
			if answer != nil {
				answers.With(names[i], value.DeepCopy(answer))
			}
		}
		return answers, nil
	})
}

// answer returns nil if the node publishes no such function, or not to the reader that admits judges.
func (f *Fleet) answer(ctx context.Context, name, function string, admits func(question) (target.Verdict, error)) (value.Value, error) {
	var own *published
	if err := f.inquire(ctx, name, func(ctx context.Context, s *inquiry) error {
		err := s.gather(ctx)
		own = s.published
		return err
	}); err != nil {
		return nil, err
	}
	keywords := modules.ArgumentsOf(own.definitions.Field(function)).Keywords
	if allowed := keywords.Field("allow_tgt"); value.Truth(allowed) {
		kind, expression := "glob", value.Text(allowed)
		if given := keywords.Field("allow_tgt_type"); value.Truth(given) {
			kind = value.Text(given)
		}
		if list, ok := allowed.(*value.List); ok && kind == "compound" {
			expression = strings.Join(value.Texts(list.Items), " ")
		} else if ok {
			expression = strings.Join(value.Texts(list.Items), ",")
		}
		if verdict, err := admits(question{kind: kind, expression: expression}); verdict != target.Yes || err != nil {
			return nil, err
		}
	}
	if why, failed := own.unanswered[function]; failed {
		return nil, errors.New(why)
	}
	return own.answers.Field(function), nil
}

// incomplete goes to the reader's node, so it holds no message of another node: that could quote its pillar.
func incomplete(query mine.Query, err error) error {
	var lacking []string
	for _, fault := range diag.Split(err) {
		of, ok := errors.AsType[nodeError](fault)
		if !ok {
			return err
		}
		if !slices.Contains(lacking, of.name) {
			lacking = append(lacking, of.name)
		}
	}
	return &guardedError{fmt.Sprintf("no answer to %s from %s, which %q may match", query.Function, Labels(lacking), query.Target), err}
}

// guardedError goes to a node, and keeps the reasons for the controller's own output.
type guardedError struct {
	message string
	reasons error
}

func (e *guardedError) Error() string { return e.message }

// Mine returns the mine and the grains of the named nodes, as a mine file holds them.
func (f *Fleet) Mine(ctx context.Context, names []string) (*value.Dict, error) {
	entries := make([]value.Entry, len(names))
	err := f.each(names, func(i int, name string) error {
		return f.inquire(ctx, name, func(ctx context.Context, s *inquiry) error {
			if err := s.gather(ctx); err != nil {
				return err
			}
			var faults diag.List
			for _, function := range slices.Sorted(maps.Keys(s.published.unanswered)) {
				faults.Add(errors.New(s.published.unanswered[function]))
			}
			grains := s.visit.grainsWith(ctx, "").Copy().With("id", value.Str(name))
			entries[i] = value.Entry{Key: value.Str(name), Value: value.NewDict().With("mine", s.published.answers).With("grains", grains)}
			return cmp.Or(s.visit.grainsErr, faults.Err())
		})
	})
	return value.DictOf(entries), err
}
