// Package catalog knows functions by name: it documents those of gosalt from their declarations, and
// tells one that only Salt has from a typing mistake.
package catalog

import (
	_ "embed"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/args"
	"gosalt/internal/diag"
)

var (
	//go:embed functions.txt
	functionNames string
	//go:embed states.txt
	stateNames string

	// SaltFunctions returns the names of Salt's execution functions.
	SaltFunctions = sync.OnceValue(func() Salt { return parseSalt(functionNames) })
	// SaltStates returns the names of Salt's state functions.
	SaltStates = sync.OnceValue(func() Salt { return parseSalt(stateNames) })
)

// ErrUnknown is the kind of fault of a function or module that neither gosalt nor Salt has.
var ErrUnknown = errors.New("unknown function")

// Salt holds the modules of one kind in Salt 3006 and later, by name.
type Salt map[string]saltModule

type saltModule struct {
	// functions is empty where they are not listed, and then any name counts.
	functions []string
	// plain is set if the module loads without further programs or libraries.
	plain bool
	// program is what makes any other module load, where formulas ask whether it has.
	program string
}

func parseSalt(text string) Salt {
	salt := Salt{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		modules, functions, _ := strings.Cut(line, ":")
		for module := range strings.FieldsSeq(modules) {
			name, plain := strings.CutSuffix(module, "*")
			name, program, _ := strings.Cut(name, "@")
			salt[name] = saltModule{functions: strings.Fields(functions), plain: plain, program: program}
		}
	}
	return salt
}

// Has reports whether Salt has a function such as mysql.query, or a module such as mysql.
func (s Salt) Has(name string) bool {
	prefix, function, dotted := strings.Cut(name, ".")
	module, ok := s[prefix]
	return ok && (!dotted || len(module.functions) == 0 || slices.Contains(module.functions, function))
}

// Lists reports whether Salt is known to have this very function, and not only its module.
func (s Salt) Lists(name string) bool {
	prefix, function, _ := strings.Cut(name, ".")
	return slices.Contains(s[prefix].functions, function)
}

// Loads reports whether Salt offers a function on a plain Linux node.
func (s Salt) Loads(name string) bool {
	prefix, function, _ := strings.Cut(name, ".")
	return function != "" && s[prefix].plain && s.Has(name)
}

// Program returns the program that makes Salt offer a function, or "".
func (s Salt) Program(name string) string {
	module, _, _ := strings.Cut(name, ".")
	return s[module].program
}

// Explain returns the error for a name that is not among own. It matches args.ErrUnsupported if Salt has
// the name. Otherwise it is mistake, a format for the name, with the nearest spelling.
func (s Salt) Explain(name, mistake string, own iter.Seq[string]) *diag.Error {
	switch {
	case !s.Has(name):
		unknown := diag.Errorf(diag.Pos{}, mistake, name).OfKind(ErrUnknown)
		if suggested := unknown.Suggest(name, own); suggested.Nearest != "" {
			return suggested
		}
		return unknown.Suggest(name, s.names)
	case strings.Contains(name, "."):
		return diag.Errorf(diag.Pos{}, "%s is a function of Salt's that is %w", name, args.ErrUnsupported)
	}
	return diag.Errorf(diag.Pos{}, "%s is a module of Salt's that is %w", name, args.ErrUnsupported)
}

func (s Salt) names(yield func(string) bool) {
	for name, module := range s {
		for _, function := range module.functions {
			if !yield(name + "." + function) {
				return
			}
		}
	}
}
