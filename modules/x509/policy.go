package x509

import (
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules"
	configfunctions "gosalt/modules/config"
	"gosalt/modules/file"
)

const policiesKey = "x509_signing_policies"

// policy holds arguments that an application cannot change.
type policy struct {
	name      string
	arguments *value.Dict
}

// findPolicy looks in the pillar, in the settings, and in Salt's configuration on the machine. Trees write their
// policies to a file of minion.d, where a run that a controller has started would not see them otherwise.
func findPolicy(env *minion.Env, name string) (policy, error) {
	found := entryOf(env.Pillar.Field(policiesKey), name)
	if !value.Truth(found) {
		found = entryOf(configfunctions.Merged(env, policiesKey), name)
	}
	dir := env.Config.RootDir.Join(config.SaltDir)
	if !value.Truth(found) {
		stored, err := storedPolicies(env.View(), dir)
		if err != nil {
			return policy{}, err
		}
		found = entryOf(stored, name)
	}
	if !value.Truth(found) {
		return policy{}, host.Missing("neither the pillar, the settings nor %s have %s in %s", dir, name, policiesKey)
	}
	arguments, err := joined(found)
	if err != nil {
		return policy{}, fmt.Errorf("the signing policy %s: %w", name, err)
	}
	return policy{name, arguments}, nil
}

func entryOf(mapping value.Value, name string) value.Value {
	entries, _ := mapping.(*value.Dict)
	return entries.Field(name)
}

func storedPolicies(view host.View, dir host.Path) (*value.Dict, error) {
	paths, err := file.Name(dir.Join("minion.d/*.conf")).Glob(view)
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, path := range slices.Insert(paths, 0, dir.Join("minion")) {
		settings, err := modules.ReadMapping(view, path)
		if err != nil {
			return nil, err
		}
		if policies, ok := settings.Field(policiesKey).(*value.Dict); ok {
			value.Update(all, policies, false)
		}
	}
	return all, nil
}

// over returns the application that the policy makes of some arguments.
func (p policy) over(written *value.Dict) (*Application, error) {
	ruled := new(Application)
	keywords := overrule(ruled, written, p.arguments)
	own, isMapping := written.Field("subject").(*value.Dict)
	listed, isList := written.Field("subject").(*value.List)
	switch fixed := p.arguments.Field("subject").(type) {
	case *value.Dict:
		if isMapping {
			keywords.With("subject", overrule(new(Parts), own, fixed))
		}
	case *value.List:
		if isList {
			keywords.With("subject", value.NewList(slices.Concat(fixed.Items, listed.Items)...))
		}
	case nil:
		if pick(p.arguments, new(Parts)).Len() > 0 {
			keywords.Delete(value.Str("subject")) // it would win over the policy's parts
		}
	}
	keywords.With("signing_policy", value.None).With("ca_server", value.None)
	// The unknown ones are a state's own, and minions.
	if err := args.Pick(ruled, keywords); err != nil {
		return nil, fmt.Errorf("with the signing policy %s: %w", p.name, err)
	}
	return ruled, nil
}

// overrule lays the fixed arguments over the written ones, under whichever of its names each is given.
func overrule(target any, written, fixed *value.Dict) *value.Dict {
	keywords := written.Copy()
	for _, parameter := range args.Parameters(target) {
		if slices.ContainsFunc(parameter.Names, func(name string) bool { return fixed.Field(name) != nil }) {
			for _, name := range parameter.Names {
				keywords.Delete(value.Str(name))
			}
		}
	}
	for _, entry := range fixed.Entries() {
		keywords.Put(entry)
	}
	return keywords
}

// pick returns the keywords that target, a pointer to a tagged struct, declares.
func pick(keywords *value.Dict, target any) *value.Dict {
	picked := value.NewDict()
	for _, entry := range keywords.Entries() {
		if args.Declares(target, value.Text(entry.Key)) {
			picked.Put(entry)
		}
	}
	return picked
}
