package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/flosch/pongo2/v6"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
)

// stockPongo2 renders a template in pongo2's own language, with its own tags and filters.
func stockPongo2(ctx context.Context, job Job, text *diag.Source) (_ Product, err error) {
	// pongo2 panics on some templates, such as one that divides by zero.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("pongo2 cannot render the template: %v", cause)
		}
	}()
	if err := registerFilters(); err != nil {
		return Product{}, err
	}
	main, err := metered(text)
	if err != nil {
		return Product{}, err
	}
	files := &stockLoader{job: job, sources: map[string]*diag.Source{}}
	set, err := jinja.StockSet(files)
	if err != nil {
		return Product{}, err
	}
	// ssi would read the real disk, past the file roots.
	if err := set.BanTag("ssi"); err != nil {
		return Product{}, err
	}
	out := &boundedText{ctx: ctx}
	meter := &stockMeter{ctx: ctx}
	set.Globals.Update(meter.functions())
	template, err := set.FromString(main)
	if err == nil {
		err = template.ExecuteWriterUnbuffered(stockContext(newLibrary(ctx, job), text.Text), out)
	}
	if err != nil {
		return Product{}, files.explain(err, meter.err, text)
	}
	return Product{Text: &diag.Source{Name: text.Name + " (rendered)", Text: out.text.String()}}, out.err
}

// boundedText stops growing at the limit or when the context ends. pongo2 ignores a writer's errors.
type boundedText struct {
	ctx  context.Context
	text strings.Builder
	err  error
}

func (b *boundedText) Write(data []byte) (int, error) {
	b.err = b.ctx.Err()
	if b.text.Len()+len(data) > expr.MaxText {
		b.err = expr.ErrTooLong
	}
	if b.err != nil {
		panic(b.err)
	}
	return b.text.Write(data)
}

// stockLoader serves includes from the file roots.
type stockLoader struct {
	job          Job
	sources      map[string]*diag.Source
	loads, bytes int
	// err is kept because pongo2 discards a loader's error.
	err error
}

// maxStockLoads ends a cycle of includes, which pongo2 would follow until the stack is full.
const maxStockLoads = 10_000

// Names start at the roots, as in Jinja.
func (*stockLoader) Abs(_, name string) string { return path.Clean(name) }

func (l *stockLoader) Get(name string) (io.Reader, error) {
	text, err := l.load(name)
	l.err = err
	if err != nil {
		return nil, err
	}
	return strings.NewReader(text), nil
}

func (l *stockLoader) load(name string) (string, error) {
	l.loads++
	if l.loads > maxStockLoads || l.bytes > expr.MaxText {
		return "", fmt.Errorf("the template loads others more than the limit of %d times, or %d MiB", maxStockLoads, expr.MaxText>>20)
	}
	file, err := l.job.Env.Files.Find(l.job.Env.Saltenv, name)
	if err != nil {
		return "", err
	}
	source, err := file.Source()
	if err != nil {
		return "", err
	}
	l.sources[name] = source
	text, err := metered(source)
	l.bytes += len(text)
	return text, err
}

func (l *stockLoader) explain(err, limit error, main *diag.Source) error {
	fault, ok := errors.AsType[*pongo2.Error](err)
	if !ok {
		return err
	}
	source, cause := l.sources[fault.Filename], fault.OrigError
	if source == nil {
		source = main
	}
	if l.err != nil && fault.Sender == "fromfile" {
		cause = l.err
	}
	return diag.At(source.At(fault.Line), cmp.Or(limit, cause))
}

// stockContext returns Salt's variables as Go values. There, salt("pillar.get", "key") calls a function.
func stockContext(names *library, text string) pongo2.Context {
	variables := pongo2.Context{"salt": func(name string, given ...*pongo2.Value) (any, error) {
		var args value.Args
		for _, argument := range given {
			args.Positional = append(args.Positional, fromStock(argument))
		}
		result, err := names.job.Env.Query(names.ctx, name, args)
		return toStock(result, 0), err
	}}
	// Converting the grains detects them all, so it is left out where no template can name them.
	mentioned := func(word string) bool { return strings.Contains(text, word) }
	needsGrains := slices.ContainsFunc([]string{"grains", "include", "extends", "import"}, mentioned)
	for _, name := range names.variableNames() {
		if name != "grains" || needsGrains {
			variables[name] = toStock(names.Global(name), 0)
		}
	}
	return variables
}

func toStock(v value.Value, depth int) any {
	switch v := v.(type) {
	case nil, value.NoneType:
		return nil
	case value.Bool:
		return bool(v)
	case value.Int:
		return int(v)
	case value.Float:
		return float64(v)
	case *value.Dict:
		members := map[string]any{}
		for key, item := range v.All() {
			if depth < value.MaxDepth {
				members[value.Text(key)] = toStock(item, depth+1)
			}
		}
		return members
	case *value.List, *value.Tuple, *value.Set:
		items, _ := value.Items(v)
		members := []any{}
		for _, item := range items {
			if depth < value.MaxDepth {
				members = append(members, toStock(item, depth+1))
			}
		}
		return members
	}
	return value.Text(v)
}

func fromStock(v *pongo2.Value) value.Value {
	switch {
	case v.IsNil():
		return value.None
	case v.IsBool():
		return value.Bool(v.Bool())
	case v.IsInteger():
		return value.Int(v.Integer())
	case v.IsFloat():
		return value.Float(v.Float())
	}
	return value.Str(v.String())
}
