package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host/image"
	"gosalt/internal/value"
)

// Systems builds each simulated system of a project once. It is safe for concurrent use.
type Systems struct {
	written, grains *value.Dict
	setting         func() (*simulation, error)
	built           sync.Map
}

// NewSystems takes the setting simulate, and the project's static grains.
func NewSystems(setting, grains *value.Dict) *Systems {
	read := sync.OnceValues(func() (*simulation, error) { return readSimulation(setting) })
	return &Systems{written: setting, grains: grains, setting: read}
}

// Named returns a built-in system or a profile. Without a name it is the project's usual one.
func (s *Systems) Named(name string) (System, error) {
	setting, err := s.setting()
	if err != nil {
		return System{}, err
	}
	name = cmp.Or(name, setting.OS, "debian")
	build, _ := s.built.LoadOrStore(name, sync.OnceValues(func() (System, error) { return setting.system(name, s.grains) }))
	built, err := build.(func() (System, error))()
	return built, s.place(name, err)
}

// place gives an unknown system the line of the setting that names it.
func (s *Systems) place(name string, err error) error {
	unknown, ok := errors.AsType[*UnknownOSError](err)
	if !ok {
		return err
	}
	profiles, _ := s.written.Field("profiles").(*value.Dict)
	named, _ := profiles.Field(name).(*value.Dict)
	for _, holder := range []*value.Dict{named, s.written} {
		if entry := holder.Entry(value.Str("os")); entry.Value == value.Str(unknown.Name) {
			return diag.At(entry.Pos, err)
		}
	}
	return err
}

// System is a built-in profile with all that has been added to it. It is never changed.
type System struct {
	Name      string
	Machine   image.Profile
	Grains    *value.Dict
	Mine      Mine
	Vault     *value.Dict
	Functions Functions
}

// With returns the system with more laid over it.
func (s System) With(more Profile) System {
	if len(more.Packages)+len(more.Files)+len(more.Commands)+len(more.Resources) > 0 {
		s.Machine = s.Machine.Extend(image.Profile{Packages: more.Packages, Files: more.Files, Commands: more.Commands, Records: more.Resources})
	}
	if more.Grains.Len() > 0 {
		s.Grains = value.DeepCopy(s.Grains)
		value.Update(s.Grains, value.DeepCopy(more.Grains), false)
	}
	if more.Vault.Len() > 0 {
		s.Vault = value.DeepCopy(s.Vault.Copy())
		value.Update(s.Vault, value.DeepCopy(more.Vault), false)
	}
	s.Machine.Guess = more.Guess
	s.Mine = slices.Concat(s.Mine, more.Mine)
	s.Functions = slices.Concat(s.Functions, more.Functions)
	return s
}

// simulation is the setting simulate.
type simulation struct {
	Profile
	Named namedProfiles `salt:"profiles"`
}

type namedProfiles map[string]Profile

func (n *namedProfiles) DecodeArg(given value.Value) error {
	*n = namedProfiles{}
	return eachEntry(given, func(name string, item value.Value) error {
		var profile Profile
		err := profile.DecodeArg(item)
		(*n)[name] = profile
		return err
	})
}

// UnknownOSError is the fault of a name that is neither a built-in system nor a profile.
type UnknownOSError struct {
	Name  string
	Known []string
}

func (e *UnknownOSError) Error() string {
	return fmt.Sprintf("unknown system %q; use %s", e.Name, strings.Join(e.Known, ", "))
}

// system layers a built-in system, what the setting gives every node, and the named profile.
func (s *simulation) system(name string, staticGrains *value.Dict) (System, error) {
	named, isNamed := s.Named[name]
	base := name
	if isNamed {
		base = cmp.Or(named.OS, s.OS, "debian")
		if _, err := image.Builtin(name); err == nil && named.OS == "" {
			base = name
		}
	}
	machine, err := image.Builtin(base)
	if err != nil {
		known := []string{"debian", "ubuntu", "rocky", "suse"}
		if !isNamed {
			known = append(known, slices.Sorted(maps.Keys(s.Named))...)
		}
		return System{}, &UnknownOSError{base, known}
	}
	return System{Name: name, Machine: machine, Grains: staticGrains}.With(s.Profile).With(named), nil
}

func readSimulation(setting *value.Dict) (*simulation, error) {
	read := &simulation{}
	return read, diag.Each(args.Bind(read, value.Args{Keywords: setting}), func(fault *diag.Error) {
		fault.Cause = fmt.Errorf("simulate: %w", fault.Cause)
	})
}
