package pkg

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

// Unsettled returns those of names whose hold is not as wanted.
func Unsettled(db *host.PackageDB, names []string, hold bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return db.Held[name] == hold })
}

// HoldChange is Salt's account of a hold or a release, in dpkg's words.
func HoldChange(hold bool) *value.Dict {
	if hold {
		return Change("install", "hold")
	}
	return Change("hold", "install")
}

// HoldComment says that a package has been held or released.
func HoldComment(name string, hold bool) string {
	if hold {
		return fmt.Sprintf("Package %s is now being held.", name)
	}
	return fmt.Sprintf("Package %s is no longer being held.", name)
}

// HoldResult is what pkg.hold and pkg.unhold return for a package that they changed.
func HoldResult(name string, hold bool) *value.Dict {
	return value.NewDict().With("name", value.Str(name)).With("changes", HoldChange(hold)).
		With("result", value.Bool(true)).With("comment", value.Str(HoldComment(name, hold)))
}

type Hold struct {
	Selection
	_ args.Unsupported `salt:"root"`
}

func (f Hold) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return f.setHolds(ctx, h, true, "Package %s is already set to be held.")
}

type Unhold struct {
	Selection
	_ args.Unsupported `salt:"root"`
}

func (f Unhold) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return f.setHolds(ctx, h, false, "Package %s is already set not to be held.")
}

func (s Selection) setHolds(ctx context.Context, h host.Host, hold bool, unchanged string) (value.Value, error) {
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	specs, err := s.Specs(db)
	if err != nil {
		return nil, err
	}
	results := value.NewDict()
	for _, name := range Names(specs) {
		result := HoldResult(name, hold)
		if db.Held[name] == hold {
			result.With("changes", value.NewDict()).With("comment", value.Str(fmt.Sprintf(unchanged, name)))
		}
		results.With(name, result)
	}
	if names := Unsettled(db, Names(specs), hold); len(names) > 0 {
		err = h.HoldPackages(ctx, names, hold)
	}
	return results, err
}

type ListHolds struct {
	Pattern string           `salt:"pattern" doc:"Only the names that match this regular expression."`
	Full    bool             `salt:"full" doc:"Write an installed package as NAME-EPOCH:VERSION.*."`
	_       args.Unsupported `salt:"root"`
}

func (f ListHolds) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	db, err := h.Packages(ctx)
	if err != nil {
		return nil, err
	}
	wanted, err := regexp.Compile("^(?:" + cmp.Or(f.Pattern, ".*") + ")$")
	if err != nil {
		return nil, fmt.Errorf("pattern: %w", err)
	}
	holds := value.NewList()
	for _, name := range slices.Sorted(maps.Keys(db.Held)) {
		version := db.Installed[name].Version()
		switch {
		case !wanted.MatchString(name):
		case !f.Full || version == "":
			holds.Append(value.Str(name))
		case strings.Contains(version, ":"):
			holds.Append(value.Str(name + "-" + version + ".*"))
		default:
			holds.Append(value.Str(name + "-0:" + version + ".*"))
		}
	}
	return holds, nil
}
