package heat

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// The versions of HOT. Dates compare as text.
const (
	icehouse = "2013-05-23"
	juno     = "2014-10-16"
	kilo     = "2015-04-30"
	liberty  = "2015-10-15"
	mitaka   = "2016-04-08"
	newton   = "2016-10-14"
	ocata    = "2017-02-24"
	pike     = "2017-09-01"
	queens   = "2018-03-02"
	rocky    = "2018-08-31"
	wallaby  = "2021-04-16"
)

func versionNamed(name string) string {
	if slices.Contains([]string{icehouse, juno, kilo, liberty, mitaka, newton, ocata, pike, queens, rocky, wallaby}, name) {
		return name
	}
	return map[string]string{"newton": newton, "ocata": ocata, "pike": pike, "queens": queens, "rocky": rocky, "wallaby": wallaby}[name]
}

// template is a HOT file.
type template struct {
	name, version                            string
	declared, resources, conditions, outputs *value.Dict
	parameters                               []*parameter
	// used names the parameters that a get_param reads. With computed, one reads a name that varies.
	used     map[string]bool
	computed bool
}

// beside returns the file that a name means, written at pos.
func beside(pos diag.Pos, name string) string {
	name = strings.TrimPrefix(name, "file://")
	if filepath.IsAbs(name) || isURL(name) || !pos.Known() {
		return name
	}
	return filepath.Join(filepath.Dir(pos.Source.Name), name)
}

func isURL(name string) bool { return strings.Contains(name, "://") }

// read returns the file that pos asks for, or nil.
func (r reporter) read(name string, pos diag.Pos) *diag.Source {
	if isURL(name) && pos.Known() {
		r.reportf(notEvaluated, pos, "a URL is not fetched, so what it holds is not evaluated")
		return nil
	}
	if source := r.files[name]; source != nil {
		return source
	}
	// A device or a pipe that a template names would never end. One on the command line is the user's choice.
	if info, err := r.Fs.Stat(name); err == nil && pos.Known() && !info.Mode().IsRegular() {
		r.reportf(missingFile, pos, "cannot read %s: it is not a regular file", name)
		return nil
	}
	source, err := diag.ReadSource(r.Fs, name, name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		r.reportf(missingFile, pos, "cannot read %s: %w", name, cause.Err)
	} else if err != nil {
		r.report(invalidTemplate, diag.Split(err)[0])
	} else if r.spend(pos, 0, len(source.Text)) {
		r.files[name], r.byText[source.Text] = source, source
	}
	return r.files[name]
}

// document reads a YAML or JSON mapping with the given sections, or returns nil.
func (r reporter) document(name string, pos diag.Pos, sections string) *value.Dict {
	source := r.read(name, pos)
	if source == nil {
		return nil
	}
	// The file is parsed once, so its faults count wherever it is used.
	r.dormant = false
	data, err := pyyaml.Load(source, pyyaml.Heat)
	if err != nil {
		r.unparsed[source] = true
		r.report(invalidTemplate, diag.Split(err)[0])
		return nil
	}
	top := value.Entry{Key: value.Str("the file"), Value: data, Pos: source.At(1)}
	return r.fields(top, sections)
}

// mapping returns an entry's value, which may be left out. It returns nil for one that is not a mapping.
func (r reporter) mapping(entry value.Entry) *value.Dict {
	dict, ok := entry.Value.(*value.Dict)
	if value.IsNone(entry.Value) {
		return value.NewDict()
	} else if !ok {
		r.reportf(invalidTemplate, entry.Pos, "%s must be a mapping, not %s", value.Text(entry.Key), entry.Value.Type())
	}
	return dict
}

// fields is mapping for one whose keys are among the words of allowed.
func (r reporter) fields(entry value.Entry, allowed string) *value.Dict {
	dict := r.mapping(entry)
	r.checkKeys(invalidTemplate, dict, value.Text(entry.Key)+" takes no key", allowed)
	return dict
}

func (r reporter) checkKeys(code finding.Code, dict *value.Dict, complaint, allowed string) {
	names := strings.Fields(allowed)
	for _, entry := range dict.Entries() {
		if key := value.Text(entry.Key); !slices.Contains(names, key) {
			r.report(code, diag.Errorf(entry.Pos, "%s %s", complaint, key).Suggest(key, slices.Values(names)))
		}
	}
}

func field(dict *value.Dict, name string) value.Entry { return dict.Entry(value.Str(name)) }

// template returns the template that pos asks for, or nil.
func (r reporter) template(name string, pos diag.Pos) *template {
	if t, known := r.templates[name]; known {
		return t
	}
	top := r.document(name, pos, "heat_template_version description parameter_groups parameters resources outputs conditions")
	if r.files[name] != nil {
		r.templates[name] = nil
	}
	if top == nil {
		return nil
	}
	r.dormant, r.owner = false, nil
	version := field(top, "heat_template_version")
	t := &template{
		name: name, version: versionNamed(value.Text(version.Value)), used: map[string]bool{},
		declared: r.mapping(field(top, "parameters")), resources: r.mapping(field(top, "resources")),
		conditions: r.mapping(field(top, "conditions")), outputs: r.mapping(field(top, "outputs")),
	}
	if t.version == "" {
		r.reportf(invalidTemplate, version.Pos.Or(r.files[name].At(1)), "heat_template_version must name a version of HOT, from %s to %s", icehouse, wallaby)
		return nil
	}
	if t.conditions.Len() > 0 && t.version < newton {
		r.reportf(invalidTemplate, field(top, "conditions").Pos, "conditions need heat_template_version %s or later", newton)
	}
	for _, entry := range t.declared.Entries() {
		t.parameters = append(t.parameters, r.declare(entry))
	}
	for _, section := range []*value.Dict{t.resources, t.conditions, t.outputs} {
		t.noteUses(section)
	}
	r.templates[name] = t
	return t
}

func (t *template) noteUses(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			t.noteUses(item)
		}
	case *value.Dict:
		for key, item := range v.All() {
			if key == value.Str("get_param") || key == value.Str("Ref") {
				name, _ := head(item)
				_, isComputed := name.(*value.Dict)
				t.used[value.Text(name)], t.computed = true, t.computed || isComputed
			}
			t.noteUses(item)
		}
	}
}

// head splits the arguments of get_param or get_attr into the name and the path within its value.
func head(args value.Value) (name value.Value, path []value.Value) {
	if list, ok := args.(*value.List); ok && list.Len() > 0 {
		return list.Items[0], list.Items[1:]
	}
	return args, nil
}

func (r reporter) checkUnusedParameters() {
	for _, t := range r.templates {
		if t == nil || t.computed {
			continue
		}
		for _, p := range t.parameters {
			if !t.used[p.name] {
				r.reportf(unusedParameter, p.pos, "nothing uses the parameter %s", p.name)
			}
		}
	}
}

// addSecret has every text and number within v masked wherever it is printed.
func addSecret(secrets *secret.Set, v value.Value) {
	mapLeaves(v, func(leaf value.Value) value.Value {
		if !isOpaque(leaf) {
			secrets.Add(value.Text(leaf))
		}
		return leaf
	})
}
