package check

import (
	"slices"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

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
