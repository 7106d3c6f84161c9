package config

import "gosalt/internal/value"

// Extensions holds the settings of external pillars, of decrypt_pillar, and of further Python.
type Extensions struct {
	ExcludeExtPillar  []string `salt:"exclude_ext_pillar" doc:"The entries of ext_pillar to leave out, by name."`
	OnDemandExtPillar []string `salt:"on_demand_ext_pillar" doc:"The external pillars that pillar.ext may ask."`

	DecryptPillar    value.Value `salt:"decrypt_pillar" doc:"The keys of the pillar to decrypt once it is merged, each alone or with its renderer."`
	DecryptDelimiter string      `salt:"decrypt_pillar_delimiter" default:":" doc:"What separates the parts of those keys."`
	DecryptDefault   string      `salt:"decrypt_pillar_default" default:"gpg" doc:"The renderer of a key that names none."`
	DecryptRenderers []string    `salt:"decrypt_pillar_renderers" default:"gpg" doc:"The renderers that decrypt_pillar may name."`

	PillarDirs        []string `salt:"pillar_dirs" doc:"Further directories with external pillars in Python."`
	UtilsDirs         []string `salt:"utils_dirs" doc:"Further directories with Python for __utils__ and for import."`
	ExtensionModules  string   `salt:"extension_modules" doc:"A directory that holds modules, states, grains, pillar and utils in Python."`
	PythonInterpreter string   `salt:"python_interpreter" default:"python3" doc:"The program that runs Python. Functions that gosalt lacks run from the Salt and the extensions that it can import."`
}
