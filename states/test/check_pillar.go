package test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
	"gosalt/states"
)

type CheckPillar struct {
	Pretence
	Present    []string `salt:"present" doc:"Keys, as a:b, that must have a value."`
	Boolean    []string `salt:"boolean" doc:"Keys that must be true or false."`
	Integer    []string `salt:"integer" doc:"Keys that must be whole numbers."`
	String     []string `salt:"string" doc:"Keys that must be text."`
	Listing    []string `salt:"listing" doc:"Keys that must be lists."`
	Dictionary []string `salt:"dictionary" doc:"Keys that must be mappings."`
	Verbose    bool     `salt:"verbose" doc:"Also list the keys that pass."`
}

func (c CheckPillar) Validate() error {
	if len(slices.Concat(c.Present, c.Boolean, c.Integer, c.String, c.Listing, c.Dictionary)) == 0 {
		return errors.New("name at least one key to check")
	}
	return nil
}

func (c CheckPillar) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	var failed, passed strings.Builder
	check := func(wanted string, keys []string) {
		for _, key := range keys {
			switch found := value.Lookup(env.Pillar, key, ":"); {
			case value.IsNone(found):
				fmt.Fprintf(&failed, "Pillar key %q is missing.\n", key)
			case hasType(found, wanted):
				fmt.Fprintf(&passed, "- %s (%s)\n", key, found.Type())
			default:
				fmt.Fprintf(&failed, "Pillar key %q is not <class '%s'>.\n", key, wanted)
			}
		}
	}
	check("", c.Present)
	check("bool", c.Boolean)
	check("int", c.Integer)
	check("str", c.String)
	check("list", c.Listing)
	check("dict", c.Dictionary)
	comment := failed.String()
	if c.Verbose && passed.Len() > 0 {
		comment += "Those keys passed the check:\n" + passed.String()
	}
	return pretend(states.Report{Comment: comment}, comment, failed.Len() == 0)
}

// hasType is Python's isinstance, to which a bool is an int.
func hasType(found value.Value, wanted string) bool {
	switch found.(type) {
	case value.Bool:
		if wanted == "int" {
			return true
		}
	case *value.Dict:
		return wanted == "" || wanted == "dict"
	}
	return wanted == "" || wanted == found.Type()
}
