// Package test runs the tests that authors write for their formulas and models, on simulated nodes.
package test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim/profile"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Suffix ends the name of a test file.
const Suffix = ".test.yml"

// Case is one test.
type Case struct {
	Node        string      `salt:"node"`
	Set         *value.Dict `salt:"set"`
	Pillar      *value.Dict `salt:"pillar"`
	PillarFiles []string    `salt:"pillar_files"`
	SLS         []string    `salt:"sls"`
	profile.Profile
	// Before is the node as it was applied earlier, for what the test expects to restart.
	Before *earlier     `salt:"before"`
	Expect expectations `salt:"expect,required"`

	title string
	pos   diag.Pos
}

// earlier is laid over a test's own parameters and pillar.
type earlier struct {
	Set    *value.Dict `salt:"set"`
	Pillar *value.Dict `salt:"pillar"`
}

func (e *earlier) DecodeArg(given value.Value) error {
	var fields *value.Dict
	if err := args.Decode(&fields, given); err != nil {
		return err
	}
	return args.Bind(e, value.Args{Keywords: fields})
}

// Validate is called once the test is read.
func (c *Case) Validate() error {
	if (c.Before != nil) != (len(c.Expect.Restarts) > 0) {
		return errors.New("before and the expectation restarts go together: the one says what has changed, and the other what follows")
	}
	return nil
}

func (c *Case) file() string { return c.pos.Source.Name }

// String returns the name that reports use.
func (c *Case) String() string {
	return strings.TrimSuffix(path.Base(c.file()), Suffix) + ": " + c.title
}

// Find reads the given test files, and those below the given folders.
func Find(fsys afero.Fs, paths []string) ([]*Case, error) {
	var cases []*Case
	var faults diag.List
	for _, given := range paths {
		faults.Add(afero.Walk(fsys, given, func(file string, info fs.FileInfo, err error) error {
			if file == given && errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("%s does not exist; tests are files that end in %s", given, Suffix)
			}
			if err == nil && !info.IsDir() && (file == given || strings.HasSuffix(file, Suffix)) {
				found, err := read(fsys, file)
				cases = append(cases, found...)
				faults.Add(err)
			}
			return err
		}))
	}
	if len(cases) == 0 && faults.Err() == nil {
		return nil, fmt.Errorf("no tests in %s; their files end in %s", strings.Join(paths, ", "), Suffix)
	}
	return cases, diag.Distinct(faults.Err())
}

// OfNodes returns the cases whose node a glob matches, or all if it is empty.
func OfNodes(project *project.Project, cases []*Case, glob string) ([]*Case, error) {
	if glob == "" {
		return cases, nil
	}
	names, err := project.Select(glob)
	cases = slices.DeleteFunc(cases, func(test *Case) bool {
		own, _ := project.Select(test.Node)
		return len(own) == 0 || !slices.Contains(names, own[0])
	})
	if err == nil && len(cases) == 0 {
		err = fmt.Errorf("no test is about a node that matches %q", glob)
	}
	return cases, err
}

func read(fsys afero.Fs, file string) ([]*Case, error) {
	entries, err := config.ReadMapping(fsys, file, file)
	if err != nil {
		return nil, err
	}
	var cases []*Case
	var faults diag.List
	defaults := value.NewDict()
	if entry := entries.Entry(value.Str("defaults")); entry.Key != nil {
		faults.Add(diag.At(entry.Pos, args.Decode(&defaults, entries.Delete(entry.Key))))
	}
	snapshots := map[string]bool{}
	for _, entry := range entries.Entries() {
		tests, err := casesOf(entry, defaults)
		faults.Add(diag.At(entry.Pos, err))
		for _, test := range tests {
			if test.Expect.Snapshot && snapshots[test.snapshotFile()] {
				faults.Addf(entry.Pos, "another test has the snapshot %s; rename one", test.snapshotFile())
			}
			snapshots[test.snapshotFile()] = snapshots[test.snapshotFile()] || test.Expect.Snapshot
		}
		cases = append(cases, tests...)
	}
	return cases, faults.Err()
}

// casesOf returns a test once for each of its systems.
func casesOf(entry value.Entry, defaults *value.Dict) (cases []*Case, err error) {
	fields, own := value.DeepCopy(defaults), value.NewDict()
	if err := args.Decode(&own, entry.Value); err != nil {
		return nil, err
	}
	value.Update(fields, own, false)
	systems, isList := fields.Field("os").(*value.List)
	if !isList {
		test := &Case{title: value.Text(entry.Key), pos: entry.Pos}
		return []*Case{test}, args.Bind(test, value.Args{Keywords: fields})
	}
	if systems.Len() == 0 {
		return nil, errors.New("os is an empty list, so the test would run on no system")
	}
	for _, system := range systems.Items {
		test := &Case{title: value.Text(entry.Key) + " on " + value.Text(system), pos: entry.Pos}
		if err := args.Bind(test, value.Args{Keywords: value.DeepCopy(fields).With("os", system)}); err != nil {
			return nil, err
		}
		cases = append(cases, test)
	}
	return cases, nil
}
