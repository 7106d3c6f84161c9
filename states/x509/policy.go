package x509

import (
	"fmt"
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/modules/config"
	"gosalt/states"
)

// underPolicy returns the state with its policy's arguments in place of its own.
func (c *CertificateManaged) underPolicy(env *states.Env) (*CertificateManaged, error) {
	policy, err := findPolicy(env, c.Policy)
	if err != nil {
		return nil, err
	}
	ruled := new(CertificateManaged)
	keywords := env.Arguments.Copy()
	for _, parameter := range args.Parameters(ruled) {
		if !slices.ContainsFunc(parameter.Names, func(name string) bool { return policy.Field(name) != nil }) {
			continue
		}
		for _, name := range parameter.Names {
			keywords.Delete(value.Str(name))
		}
		if args.Declares(new(Subject), parameter.Names[0]) {
			keywords.Delete(value.Str("subject")) // it would win over the policy's parts
		}
	}
	for _, entry := range policy.Entries() {
		keywords.Put(entry)
	}
	keywords.With("name", value.Str(c.Name)).With("signing_policy", value.None)
	// The unknown ones are requisites, and a policy's minions, which says who may ask from afar.
	if _, err := args.BindKnown(ruled, value.Args{Keywords: keywords}); err != nil {
		return nil, fmt.Errorf("with the signing policy %s: %w", c.Policy, err)
	}
	ruled.Target = c.Target
	return ruled, nil
}

func findPolicy(env *states.Env, name string) (*value.Dict, error) {
	const setting = "x509_signing_policies"
	for _, layer := range []value.Value{env.Pillar.Field(setting), config.Merged(env.Env, setting)} {
		policies, _ := layer.(*value.Dict)
		if policy := policies.Field(name); value.Truth(policy) {
			return joined(policy)
		}
	}
	return nil, fmt.Errorf("neither the pillar nor the settings have %s in %s", name, setting)
}
