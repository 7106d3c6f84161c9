package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/afero"
	"github.com/spf13/pflag"

	"gosalt/engine/project"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// applySaltfile gives the flags that the command line left out their values from a Saltfile. It may name
// another configuration folder, so passing over it would apply other states than Salt does.
func applySaltfile(flags *pflag.FlagSet, file, program string) error {
	if file == "" {
		file = usualSaltfile()
		if info, err := os.Stat(file); err == nil {
			if err := project.CheckOwner(file, info); err != nil {
				return fmt.Errorf("%w; if you trust it, name it with --saltfile", err)
			}
		}
	} else if _, err := os.Stat(file); err != nil {
		return err
	}
	if file == "" {
		return nil
	}
	programs, err := config.ReadMapping(afero.NewOsFs(), file, file)
	if err != nil {
		return err
	}
	section := programs.Entry(value.Str(program))
	options, err := config.Repack(section.Value)
	if err != nil {
		return diag.At(section.Pos, err)
	}
	for _, option := range options.Entries() {
		name := value.Text(option.Key)
		// Salt passes over what is no option. Those of a master's programs are all declared, even the refused ones.
		isForeign := program != "salt-call" && flags.Lookup(name) == nil
		if isForeign || flags.Changed(name) || value.IsNone(option.Value) {
			continue
		}
		var words []string
		if _, isList := option.Value.(*value.List); !isList {
			words = []string{value.Text(option.Value)}
		} else if err := args.Decode(&words, option.Value); err != nil {
			return diag.At(option.Pos, err)
		}
		for _, word := range words {
			if err := flags.Set(name, word); err != nil {
				return diag.At(option.Pos, err)
			}
		}
	}
	return nil
}

func usualSaltfile() string {
	if isVisible("Saltfile") {
		return "Saltfile"
	}
	if home, err := os.UserHomeDir(); err == nil && isVisible(filepath.Join(home, ".salt/Saltfile")) {
		return filepath.Join(home, ".salt/Saltfile")
	}
	return ""
}
