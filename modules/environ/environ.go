// Package environ is the execution functions for the variables that a run's commands start with.
package environ

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[Get]("environ.get", "Returns an environment variable."),
		modules.Define[HasValue]("environ.has_value", "Reports whether an environment variable is set."),
		modules.Define[Item]("environ.item", "Returns the named environment variables."),
		modules.Define[Items]("environ.items", "Returns all environment variables."),
		modules.Define[SetValue]("environ.setval", "Sets an environment variable for the rest of the run."),
		modules.Define[SetMany]("environ.setenv", "Sets environment variables for the rest of the run."),
	}
}

type Get struct {
	Key     string      `salt:"key,required" doc:"The variable."`
	Default value.Value `salt:"default" doc:"The answer if it is not set; by default empty text."`
}

func (g *Get) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return lookup(h, g.Key, g.Default), nil
}

func lookup(view host.View, name string, fallback value.Value) value.Value {
	if text, ok := host.Getenv(view, name); ok {
		return value.Str(text)
	}
	return cmp.Or[value.Value](fallback, value.Str(""))
}

type HasValue struct {
	Key   string  `salt:"key,required" doc:"The variable."`
	Value *string `salt:"value" doc:"The value that it must have."`
}

func (v *HasValue) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	text, ok := host.Getenv(h, v.Key)
	return value.Bool(ok && (v.Value == nil || text == *v.Value)), nil
}

type Item struct {
	Keys    []string    `salt:"keys,required" doc:"The variables."`
	Default value.Value `salt:"default" doc:"The value of one that is not set; by default empty text."`
}

func (i *Item) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	found := value.NewDict()
	for _, name := range i.Keys {
		found.With(name, lookup(h, name, i.Default))
	}
	return found, nil
}

type Items struct{}

func (*Items) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return Current(h), nil
}

// Current returns all variables.
func Current(view host.View) *value.Dict {
	variables := value.NewDict()
	for _, pair := range view.Environ() {
		name, text, _ := strings.Cut(pair, "=")
		variables.With(name, value.Str(text))
	}
	return variables
}

// Options are what the functions and the state that set variables share.
type Options struct {
	FalseUnsets bool       `salt:"false_unsets" doc:"Make the value False remove a variable, where otherwise it empties it."`
	ClearAll    bool       `salt:"clear_all" doc:"Give all other variables the value False."`
	_           args.Inert `salt:"update_minion|permanent"`
}

// Wanted returns the text that each variable is to have, or None for one to remove.
func (o Options) Wanted(view host.View, given *value.Dict) (*value.Dict, error) {
	var cleared value.Value = value.Str("")
	if o.FalseUnsets {
		cleared = value.None
	}
	wanted := value.NewDict()
	if o.ClearAll {
		for name := range Current(view).Names() {
			wanted.With(name, cleared)
		}
	}
	for key, item := range given.All() {
		name := value.Text(key)
		if item == value.Bool(false) {
			item = cleared
		} else if _, isText := item.(value.Str); !isText {
			return nil, fmt.Errorf("the value of %s must be text or False, not a %s; put it in quotes", name, item.Type())
		}
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value.Text(item), "\x00") {
			return nil, fmt.Errorf("the variable %q cannot be set: a name needs some text without =, and neither it nor a value can hold NUL", name)
		}
		wanted.With(name, item)
	}
	return wanted, nil
}

// Set applies what Wanted returned.
func Set(h host.Host, wanted *value.Dict) {
	for name, item := range wanted.All() {
		if text := value.Text(item); value.IsNone(item) {
			h.Setenv(value.Text(name), nil)
		} else {
			h.Setenv(value.Text(name), &text)
		}
	}
}

type SetMany struct {
	Variables *value.Dict `salt:"environ,required" doc:"The variables and their values, each text or False."`
	Options
}

func (s *SetMany) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	wanted, err := s.Wanted(h, s.Variables)
	Set(h, wanted)
	return wanted, err
}

type SetValue struct {
	Key         string      `salt:"key,required" doc:"The variable."`
	Value       value.Value `salt:"val,required" doc:"Its text, or False."`
	FalseUnsets bool        `salt:"false_unsets" doc:"Make False remove the variable, where otherwise it empties it."`
	_           args.Inert  `salt:"permanent"`
}

func (s *SetValue) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	wanted, err := Options{FalseUnsets: s.FalseUnsets}.Wanted(h, value.NewDict().With(s.Key, s.Value))
	Set(h, wanted)
	return wanted.Field(s.Key), err
}
