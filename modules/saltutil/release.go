package saltutil

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func releaseFunctions() []modules.Definition {
	comparing := func(name, relation string, sign int) modules.Definition {
		return modules.Definition{
			Name: "salt_version." + name,
			Doc:  "Tells whether the grain saltversion is " + relation + " a release of Salt.",
			New:  func() modules.Function { return &releaseComparison{sign: sign} },
		}
	}
	return []modules.Definition{
		modules.Define[release]("salt_version.get_release_number", "Returns the number of a release of Salt, or None."),
		comparing("equal", "of", 0),
		comparing("greater_than", "newer than", 1),
		comparing("less_than", "older than", -1),
	}
}

type release struct {
	Name string `salt:"name,required" doc:"The release's code name, such as Sodium."`
}

// number is empty for an unknown name.
func (r release) number() string {
	name := strings.ToLower(r.Name)
	counted := strings.Fields("neon sodium magnesium aluminium silicon phosphorus sulfur chlorine argon potassium " +
		"calcium scandium titanium vanadium chromium manganese iron cobalt nickel copper zinc")
	if i := slices.Index(counted, name); i >= 0 {
		return fmt.Sprint(3000 + i)
	}
	return map[string]string{
		"hydrogen": "2014.1", "helium": "2014.7", "lithium": "2015.5", "beryllium": "2015.8", "boron": "2016.3",
		"carbon": "2016.11", "nitrogen": "2017.7", "oxygen": "2018.3", "fluorine": "2019.2",
	}[name]
}

func (r release) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if r.number() == "" {
		return value.None, nil
	}
	return value.Str(r.number()), nil
}

type releaseComparison struct {
	release
	sign int
}

func (c releaseComparison) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	if c.number() == "" {
		return value.Bool(false), nil
	}
	other := numbers(c.number())
	own := numbers(value.Text(value.OrNone(env.Grains.Field("saltversion"))))
	return value.Bool(slices.Compare(own[:min(len(own), len(other))], other) == c.sign), nil
}

func numbers(version string) []int {
	var parts []int
	for digits := range strings.SplitSeq(version, ".") {
		part, _ := strconv.Atoi(digits) // a suffix such as 0rc1 counts as zero
		parts = append(parts, part)
	}
	return parts
}
