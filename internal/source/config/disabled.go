package config

import (
	"slices"
	"strings"
)

// Disabled are the settings that take modules away.
type Disabled struct {
	DisableModules []string `salt:"disable_modules" doc:"Execution modules that nothing may call."`
	OnlyModules    []string `salt:"whitelist_modules" doc:"The only execution modules that may be called."`
	DisableStates  []string `salt:"disable_states" doc:"State modules that no state may use."`
	OnlyStates     []string `salt:"whitelist_state_modules" doc:"The only state modules that states may use."`
}

// FunctionDisabled reports whether the settings take away the module of an execution function.
func (d *Disabled) FunctionDisabled(name string) bool {
	return takenAway(name, d.DisableModules, d.OnlyModules)
}

// StateDisabled is FunctionDisabled for a state function.
func (d *Disabled) StateDisabled(name string) bool {
	return takenAway(name, d.DisableStates, d.OnlyStates)
}

func takenAway(function string, disabled, only []string) bool {
	module, _, _ := strings.Cut(function, ".")
	return slices.Contains(disabled, module) || len(only) > 0 && !slices.Contains(only, module)
}
