package check

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/pillar/reclass"
	"gosalt/pillar/reclass/storage"
)

// samples returns a node for each rule of class_mapping, so that its classes are checked before any machine takes them.
func (s Scope) samples(project *project.Project) (subjects []sim.Subject) {
	for _, model := range project.Pillar.Models {
		names, _ := model.Samples()
		for _, name := range names {
			subjects = append(subjects, sim.Subject{Node: name, SLS: s.SLS, Sample: true})
		}
	}
	return subjects
}

// excuseSample allows for the marks that only a real machine fills, such as its addresses.
func (t *trial) excuseSample() {
	if !t.Subject.Sample {
		return
	}
	t.faults = slices.DeleteFunc(t.faults, func(f *fault) bool { return errors.Is(f.Error, storage.ErrUnknownFact) })
	for _, f := range t.faults {
		if strings.Contains(f.Cause.Error(), "<<") {
			f.disown("rests on a guess: only a real node fills the marks of class_mapping")
		}
	}
}

// lintModels reads the classes that the nodes have left unread, if the scope has all nodes, and then lints each file.
func (v *validation) lintModels(ctx context.Context, isWhole bool) error {
	for _, model := range v.project.Pillar.Models {
		if isWhole {
			v.lintUnused(model.Inventory)
		}
		err := sim.Each(ctx, model.Sources(), nil, func(_ context.Context, _ int, source *diag.Source) error {
			if v.isWorthLinting == nil || v.isWorthLinting(source.Name) {
				v.found.Add("", lintClass(source)...)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *validation) lintUnused(model *reclass.Inventory) {
	_, unmatched := model.Samples()
	v.found.Add("", unattached(NotChecked, Warning, unmatched)...)
	classes := model.ReadRest()
	// A node that does not resolve may be meant to use any class.
	isSure := !v.unresolved.Load() && unmatched == nil && len(model.Names()) > 0
	for _, class := range classes {
		if isSure {
			class.Err = diag.Each(class.Err, func(fault *diag.Error) { fault.Notes = append(fault.Notes, "no node uses this class") })
		}
		if !class.Used {
			v.found.Add("", unattached(BadPillar, Warning, class.Err)...)
		}
	}
	if isSure {
		v.found.Add("", unusedClasses(classes)...)
	}
}

// unusedClasses makes one finding of a whole folder, as a shared library of classes has hundreds that a site leaves out.
func unusedClasses(classes []reclass.Class) (findings []Finding) {
	inUse := map[string]bool{}
	for _, class := range classes {
		for folder := path.Dir(class.Stem); class.Used && folder != "."; folder = path.Dir(folder) {
			inUse[folder] = true
		}
	}
	groups := map[string][]reclass.Class{}
	for _, class := range classes {
		group := class.Stem + ".yml"
		for folder := path.Dir(class.Stem); folder != "." && !inUse[folder]; folder = path.Dir(folder) {
			group = folder
		}
		if !class.Used {
			groups[group] = append(groups[group], class)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		first := groups[group][0]
		warning := diag.Errorf(first.Pos, "no node uses the class %s", first.Name)
		if len(groups[group]) > 1 {
			warning = diag.Errorf(first.Pos, "no node uses any class in the directory %s", group)
		}
		findings = append(findings, unattached(UnusedClass, Warning, warning)...)
	}
	return findings
}
