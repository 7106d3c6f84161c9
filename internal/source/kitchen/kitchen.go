// Package kitchen reads a formula's kitchen.yml: what Test Kitchen's provisioner salt_solo would apply, with which
// pillar, and on which systems.
package kitchen

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// File is a kitchen.yml.
type File struct {
	// Suites has each suite once for each system that its platforms stand for.
	Suites []Suite
	// Roots are the folders that hold the formulas which it depends on by path.
	Roots []string
	// Skipped says what of the file cannot be simulated.
	Skipped []*diag.Error
}

// Read returns an empty File if dir has none.
func Read(fsys afero.Fs, dir string) (File, error) {
	for _, name := range []string{"kitchen.yml", ".kitchen.yml"} {
		source, err := diag.ReadSource(fsys, path.Join(dir, name), path.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return File{}, err
		}
		r := reader{fsys: fsys, dir: dir, source: source}
		err = r.read()
		return r.File, err
	}
	return File{}, nil
}

// section is the file itself, a platform or a suite.
type section struct {
	Name        string      `salt:"name"`
	Provisioner *value.Dict `salt:"provisioner"`
	Platforms   sections    `salt:"platforms"`
	Suites      sections    `salt:"suites"`
	Includes    []string    `salt:"includes"`
	Excludes    []string    `salt:"excludes"`

	pos diag.Pos
}

type sections []section

func (s *sections) DecodeArg(given value.Value) error {
	list, ok := given.(*value.List)
	if !ok {
		return args.Mismatch("a list", given)
	}
	*s = make(sections, list.Len())
	for i, item := range list.Items {
		(*s)[i].pos = list.Pos(i)
		if err := bindKnown(&(*s)[i], item); err != nil {
			return diag.At(list.Pos(i), err)
		}
	}
	return nil
}

// bindKnown passes over the keys of Kitchen's drivers and verifiers.
func bindKnown[T any](target *T, given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	return args.Pick(target, fields)
}

// takes reports whether a suite runs on a platform. A name between slashes is a regular expression.
func (s section) takes(platform string) bool {
	fits := func(name string) bool {
		if len(name) < 2 || name[0] != '/' || name[len(name)-1] != '/' {
			return name == platform
		}
		matches, _ := regexp.MatchString(name[1:len(name)-1], platform) // one that only Ruby reads fits nothing
		return matches
	}
	return !slices.ContainsFunc(s.Excludes, fits) && (len(s.Includes) == 0 || slices.ContainsFunc(s.Includes, fits))
}

type reader struct {
	File
	fsys   afero.Fs
	dir    string
	source *diag.Source
}

func (r *reader) skip(pos diag.Pos, format string, operands ...any) {
	r.Skipped = append(r.Skipped, diag.Errorf(pos, format, operands...))
}

func (r *reader) read() error {
	source := &diag.Source{Name: r.source.Name, Text: withDefaults(r.source.Text)}
	if before, _, found := strings.Cut(source.Text, "<%"); found {
		r.skip(r.source.At(strings.Count(before, "\n")+1), "this line needs Ruby, so the file's suites are not checked")
		return nil
	}
	data, err := pyyaml.Load(source, pyyaml.Heat)
	if err != nil || value.IsNone(data) {
		return err
	}
	var whole section
	if err := bindKnown(&whole, data); err != nil {
		return diag.At(source.At(1), err)
	}
	platforms := r.simulated(whole.Platforms)
	var faults diag.List
	for _, suite := range whole.Suites {
		faults.Add(diag.At(suite.pos, r.addSuite(whole, platforms, suite)))
	}
	return diag.Distinct(faults.Err())
}

// withDefaults reads the file's Ruby as it runs where no variable is set: <%= ENV['A'] || 'b' %> is b. Comments go too.
func withDefaults(text string) string {
	variable := regexp.MustCompile(`<%=\s*ENV(?:\[[^\]\n]*\] *(?:\|\| *(?:'([^'\n]*)'|"([^"\n]*)"|([\w.]+)))?|\.fetch\([^,\n]*, *['"]([^'"\n]*)['"]\)) *%>`)
	comment := regexp.MustCompile(`(?m)^[ \t]*#.*<%.*$`)
	return comment.ReplaceAllString(variable.ReplaceAllString(text, "$1$2$3$4"), "")
}

// simulated returns the platforms that a simulated system stands for, and names the others.
func (r *reader) simulated(all sections) (known sections) {
	if len(all) == 0 {
		return sections{{}}
	}
	var others []string
	var first diag.Pos
	for _, platform := range all {
		if systemOf(platform.Name) != "" {
			known = append(known, platform)
			continue
		}
		family, _, _ := strings.Cut(platform.Name, "-")
		first = first.Or(platform.pos)
		if !slices.Contains(others, family) {
			others = append(others, family)
		}
	}
	if len(others) > 0 {
		const named = 8
		r.skip(first, "no simulated system stands for these platforms, so they are not checked: %s", phrase.Some(others, named))
	}
	if len(known) == 0 {
		return sections{{}}
	}
	return known
}

// systemOf goes by a platform's name, as Kitchen's drivers do. It is empty for one that is not simulated.
func systemOf(platform string) string {
	for _, names := range [][]string{
		{"debian", "bullseye", "bookworm", "trixie"}, {"ubuntu", "focal", "jammy", "noble"},
		{"rocky", "alma", "centos", "rhel", "redhat", "oracle"}, {"suse", "sles"},
	} {
		if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(platform), name) }) {
			return names[0]
		}
	}
	return ""
}

// addSuite takes the first platform of each system. A suite's settings lie over the platform's, and those over the file's.
func (r *reader) addSuite(whole section, platforms sections, suite section) error {
	if suite.Name == "" {
		return errors.New("the suite has no name")
	}
	var systems []string
	for _, platform := range platforms {
		system := systemOf(platform.Name)
		if slices.Contains(systems, system) || platform.Name != "" && !suite.takes(platform.Name) {
			continue
		}
		systems = append(systems, system)
		settings := value.NewDict()
		for _, layer := range []section{whole, platform, suite} {
			value.Update(settings, value.DeepCopy(layer.Provisioner), false)
		}
		if err := r.provision(Suite{Name: suite.Name, System: system}, settings); err != nil {
			return err
		}
	}
	if len(systems) == 0 {
		r.skip(suite.pos, "the suite %s runs on none of the simulated platforms, so it is not checked", suite.Name)
	}
	return nil
}
