package render

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"gosalt/internal/diag"
	"gosalt/internal/jinja"
	"gosalt/internal/jinja/saltfilters"
	"gosalt/internal/minion"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

type templateKey struct {
	source *diag.Source
	syntax jinja.Syntax
}

// parse returns the template of a source that lasts as long as its roots, parsing it only once.
func (r *Renderer) parse(source *diag.Source, syntax jinja.Syntax) (*jinja.Template, error) {
	key := templateKey{source, syntax}
	entry, found := r.parsed.Load(key)
	if !found {
		entry, _ = r.parsed.LoadOrStore(key, sync.OnceValues(func() (*jinja.Template, error) { return jinja.Parse(source, syntax) }))
	}
	return entry.(func() (*jinja.Template, error))()
}

func (r *Renderer) jinja(ctx context.Context, job Job, text *diag.Source) (Product, error) {
	syntax, err := configuredSyntax(job, text)
	if err != nil {
		return Product{}, err
	}
	parse := r.parse
	if job.Template.Path == "" || text != job.Template.Source {
		parse = jinja.Parse // The text is made for this one use.
	}
	template, err := parse(text, syntax)
	if err != nil {
		return Product{}, err
	}
	names := newLibrary(ctx, job)
	files := &loader{renderer: r, library: names, syntax: syntax}
	files.syntax.HeaderLine = 0
	around := jinja.Env{Library: names, Loader: files, LoadYAML: saltfilters.LoadYAML, Lenient: job.Env.Config.AllowUndefined}
	if isSimulated(job.Env) {
		around.Evaluate = files.evaluate
	}
	output, err := template.Render(ctx, around)
	if err != nil {
		return Product{}, err
	}
	// Jinja drops a final newline, and Salt puts one back whatever the template has trimmed.
	if strings.HasSuffix(text.Text, "\n") {
		output.Text += "\n"
	}
	return Product{Text: output}, nil
}

// header returns the options of a line such as `#jinja2: {"trim_blocks": true}`, and that line's number. It is
// the first line, or the second after a pipeline. As in Salt, one that holds no JSON object is text.
func header(job Job, text *diag.Source) (options *value.Dict, number int) {
	line, rest, _ := strings.Cut(text.Text, "\n")
	number = 1
	if shebang(line) != "" {
		line, _, _ = strings.Cut(rest, "\n")
		number = 2
	}
	payload, found := strings.CutPrefix(line, "#jinja2:")
	if !found || strings.TrimSpace(payload) == "" {
		return nil, 0
	}
	data, _ := pyjson.Load(&diag.Source{Text: payload})
	options, found = data.(*value.Dict)
	if !found {
		job.Env.Log.Warn(text.At(number).String() + `: #jinja2: is left as text, since it takes JSON such as {"trim_blocks": true}`)
		return nil, 0
	}
	return options, number
}

func configuredSyntax(job Job, text *diag.Source) (jinja.Syntax, error) {
	config := job.Env.Config
	setting, options := "jinja_env", config.JinjaEnv
	if job.Template.SLS != "" {
		setting, options = "jinja_sls_env", config.JinjaSLSEnv
	}
	syntax := jinja.DefaultSyntax()
	set := func(setting string, options *value.Dict) {
		for name, given := range options.All() {
			if !syntax.Set(value.Text(name), given) {
				job.Env.Log.Warn("Jinja has no such option", "setting", setting, "option", value.Text(name))
			}
		}
	}
	set(setting, options)
	syntax.TrimBlocks = syntax.TrimBlocks || config.TrimBlocks
	syntax.LstripBlocks = syntax.LstripBlocks || config.LstripBlocks
	if err := syntax.Validate(); err != nil {
		return syntax, fmt.Errorf("the setting %s is wrong: %w", setting, err)
	}
	options, syntax.HeaderLine = header(job, text)
	set("#jinja2", options)
	if err := syntax.Validate(); err != nil {
		return syntax, diag.At(text.At(syntax.HeaderLine), err)
	}
	return syntax, nil
}

// loader finds what one rendering imports, in the file roots.
type loader struct {
	renderer *Renderer
	library  *library
	syntax   jinja.Syntax
	// loaded is keyed by the name as written, and paths by the source that was found.
	loaded map[string]*fileroots.File
	paths  map[*diag.Source]string
	// location has tpldir, tplfile and tpldot. As in Salt, they follow the file that was loaded last.
	location *value.Dict
}

func (l *loader) Load(name string, importer *diag.Source) (*jinja.Template, *value.Dict, error) {
	file, err := l.find(name, importer)
	if err != nil {
		l.library.vary()
		return nil, nil, err
	}
	source, err := file.Source()
	if err != nil {
		return nil, nil, err
	}
	if record := l.library.record; record != nil {
		record.noteLoad(name, l.paths[source] != "")
	}
	l.paths[source] = file.Path
	template, err := l.renderer.parse(source, l.syntax)
	return template, l.location, err
}

func (l *loader) find(name string, importer *diag.Source) (*fileroots.File, error) {
	if l.loaded == nil {
		l.loaded, l.paths = map[string]*fileroots.File{}, map[*diag.Source]string{}
	}
	if file := l.loaded[name]; file != nil {
		return file, nil
	}
	if !strings.HasPrefix(name, "./") && !strings.HasPrefix(name, "../") {
		file, err := l.search(name)
		if err == nil {
			l.loaded[name], l.location = file, location(path.Dir(name), name)
		}
		return file, err
	}
	// Salt starts from tpldir, which an earlier import may have moved. Where that finds nothing, the
	// name is relative to the file that holds it, as Salt's manual has it.
	tpldir := l.location.Field("tpldir")
	if tpldir == nil {
		tpldir = l.library.Global("tpldir")
	}
	if tpldir != nil {
		if file, err := l.search(path.Join(value.Text(tpldir), name)); err == nil {
			l.loaded[name], l.location = file, location(value.Text(tpldir), name)
			return file, nil
		}
	}
	holder, imported := l.paths[importer]
	if !imported {
		holder = l.library.job.Template.Path
	}
	return l.search(path.Join(path.Dir(holder), name))
}

func (l *loader) search(relative string) (*fileroots.File, error) {
	env := l.library.job.Env
	if path.IsAbs(relative) {
		if file := env.OwnFile(relative); file != nil {
			return file, nil
		}
	}
	file, err := env.Files.Find(env.Saltenv, relative)
	if errors.Is(err, fileroots.ErrNotFound) || path.IsAbs(relative) {
		return nil, diag.Errorf(diag.Pos{}, "%w %s in saltenv '%s'", jinja.ErrNotFound, relative, env.Saltenv).About(relative)
	}
	return file, err
}

func (l *loader) Importing() func() {
	outer := l.library.ctx
	l.library.ctx = minion.Importing(outer)
	return func() { l.library.ctx = outer }
}
