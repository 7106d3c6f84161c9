package check

import (
	"errors"
	"slices"

	"gosalt/engine/node"
	"gosalt/internal/args"
	"gosalt/internal/config"
	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// OS is project.OS, with the line of the setting simulate that names an unknown system.
func OS(project *node.Project, name string) (string, error) {
	system, err := project.OS(name)
	unknown, ok := errors.AsType[*node.UnknownOSError](err)
	if !ok {
		return system, err
	}
	simulate := project.Config.Simulate
	profiles, _ := simulate.Field("profiles").(*value.Dict)
	profile, _ := profiles.Field(system).(*value.Dict)
	for _, holder := range []*value.Dict{profile, simulate} {
		if entry := holder.Entry(value.Str("os")); entry.Value == value.Str(unknown.Name) {
			return "", diag.At(entry.Pos, err)
		}
	}
	return "", err
}

// lintSettings warns of a key of gosalt.yml that looks like a slip for a setting. Any key is allowed there,
// since templates can read it.
func lintSettings(settings *config.Config) (findings []Finding) {
	var known []string
	for _, parameter := range args.Parameters(settings) {
		if parameter.Doc != "" {
			known = append(known, parameter.Names...)
		}
	}
	for _, entry := range settings.Others.Entries() {
		name := value.Text(entry.Key)
		// Short words, such as host and test, are all alike.
		if advice := diag.DidYouMean(name, slices.Values(known)); advice != "" && len(name) > 4 && settings.InProjectFile(entry.Key) {
			warning := diag.Errorf(settings.Opts.Entry(entry.Key).Pos, "gosalt does not act on the setting %s", name).Note(advice)
			findings = append(findings, unattached(UnknownKey, Warning, warning)...)
		}
	}
	return findings
}
