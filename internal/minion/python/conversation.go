package python

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

// conversation answers what Python asks during one request.
type conversation struct {
	Scope
	sources *Sources
	page    *diag.Source
	// confined is set for a child in a sandbox.
	confined bool
	// deferred is set once an answer took a real run. It decides the request, whatever Python catches.
	deferred error
}

// question holds the operands of all that Python asks; each question uses the first few.
type question struct {
	Subject    string        `salt:"subject"`
	Name       value.Value   `salt:"name"`
	Positional []value.Value `salt:"positional"`
	Keywords   *value.Dict   `salt:"keywords"`
}

func (c *conversation) answer(ctx context.Context, operation string, operands []value.Value) []byte {
	var q question
	var result value.Value
	var line []byte
	err := args.Bind(&q, value.Positional(operands...))
	if err == nil {
		result, err = c.serve(ctx, operation, q)
	}
	if err == nil {
		line, err = marshal(value.NewTuple(value.Str("result"), result))
	}
	if err == nil {
		return line
	}
	verdict := "error"
	if errors.Is(err, host.ErrDeferred) {
		verdict, c.deferred = "deferred", err
	}
	line, _ = marshal(value.NewTuple(value.Str(verdict), value.Str(err.Error())))
	return line
}

func (c *conversation) serve(ctx context.Context, operation string, q question) (value.Value, error) {
	kind, name := Kind(q.Subject), value.Text(q.Name)
	switch operation {
	case "item":
		if item := c.data(q.Subject).Get(q.Name); item != nil {
			return value.NewList(item), nil
		}
		return value.NewList(), nil
	case "items":
		return c.data(q.Subject), nil
	case "log":
		c.Env.Log.Log(ctx, logLevel(q.Subject), name)
		return nil, nil
	case "source":
		if m := c.module(name); m != nil {
			return value.Str(m.source.Text), nil
		}
	case "import":
		return c.sources.importable(kind, name)
	case "candidates":
		if answerer, ok := c.Builtins[kind].(Answerer); ok && answerer.Answers(name) {
			return value.NewList(), nil
		}
		return describe(c.sources.candidates(kind, name)), nil
	}
	builtins := c.Builtins[kind]
	switch {
	case builtins == nil:
		return nil, fmt.Errorf("%s cannot be reached from here", name)
	case operation == "find":
		return nil, builtins.Find(name)
	case operation == "names":
		return value.Strings(slices.AppendSeq(builtins.Names(), c.sources.Names(kind))), nil
	}
	arguments := value.Args{Positional: q.Positional, Keywords: q.Keywords}
	if originals, ok := builtins.(Originals); ok && operation == "original" {
		return originals.CallOriginal(ctx, name, arguments)
	}
	return builtins.Call(ctx, name, arguments)
}

func (c *conversation) data(name string) *value.Dict {
	switch {
	case name == "grains":
		return c.Env.Grains
	case name == "pillar":
		return c.Env.Pillar
	case c.Test:
		return c.Env.Config.Opts.Copy().With("test", value.Bool(true))
	}
	return c.Env.Config.Opts
}

func logLevel(name string) slog.Level {
	switch name {
	case "CRITICAL", "ERROR":
		return slog.LevelError
	case "WARNING":
		return slog.LevelWarn
	case "INFO":
		return slog.LevelInfo
	}
	return slog.LevelDebug
}

func describe(modules []*module) value.Value {
	described := value.NewList()
	for _, m := range modules {
		described.Append(value.NewTuple(value.Str(m.stem), value.Str(m.path)))
	}
	return described
}

func (c *conversation) module(path string) *module {
	for _, kind := range kinds() {
		for _, m := range c.sources.byKind[kind]() {
			if m.path == path {
				return m
			}
		}
	}
	return nil
}

// failure is an exception, as Python reports it.
type failure struct {
	Summary     string `salt:"summary"`
	Traceback   string `salt:"traceback"`
	File        string `salt:"file"`
	Line        int    `salt:"line"`
	Denied      bool   `salt:"denied"`
	Unavailable string `salt:"unavailable"`
}

// conclude reads the child's last message.
func (c *conversation) conclude(message []value.Value) (value.Value, error) {
	if c.deferred != nil {
		return nil, c.deferred
	}
	if value.Text(message[0]) == "result" {
		return message[1], nil
	}
	var f failure
	if err := args.Bind(&f, value.Positional(message[1:]...)); err != nil {
		return nil, errMalformed
	}
	fault := &diag.Error{Cause: errors.New(f.Summary)}
	if f.Unavailable != "" {
		fault.Cause = fmt.Errorf("%s %w: %s", f.Unavailable, ErrUnavailable, f.Summary)
	}
	if f.Denied && c.confined {
		fault.Cause = fmt.Errorf("offline, Python has only the project and no network, so %w: %s", host.ErrDeferred, f.Summary)
	}
	if c.page != nil && c.page.Name == f.File {
		fault.Pos = c.page.At(f.Line)
	} else if m := c.module(f.File); m != nil {
		fault.Pos = m.source.At(f.Line)
	}
	return nil, withLines(fault, f.Traceback)
}
