package check

import (
	"slices"

	"gosalt/docs"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/value"
)

// policyReader reads the setting validate.
type policyReader struct {
	policy finding.Policy
	faults diag.List
}

// readPolicy puts the rules for paths last, so that they win wherever they are written.
func readPolicy(setting *value.Dict) (finding.Policy, error) {
	var r policyReader
	keys := []string{"codes", "paths"}
	for _, entry := range setting.Entries() {
		if name := value.Text(entry.Key); !slices.Contains(keys, name) {
			r.faults.Add(diag.Errorf(entry.Pos, "validate takes codes and paths, but not %s", name).Suggest(name, slices.Values(keys)))
		}
	}
	r.addCodes("", setting.Entry(value.Str("codes")))
	for _, entry := range r.entriesOf(setting.Entry(value.Str("paths"))) {
		switch glob := value.Text(entry.Key); {
		case glob == "":
			r.faults.Addf(entry.Pos, "validate: the path is empty")
		case entry.Value.Type() == "dict":
			r.addCodes(glob, entry)
		default:
			r.add(finding.Rule{Path: glob}, entry)
		}
	}
	return r.policy, r.faults.Err()
}

func (r *policyReader) entriesOf(holder value.Entry) []value.Entry {
	mapping, ok := holder.Value.(*value.Dict)
	if !ok && !value.IsNone(holder.Value) {
		r.faults.Addf(holder.Pos, "validate: %s must be a mapping, but is a %s", value.Text(holder.Key), holder.Value.Type())
	}
	return mapping.Entries()
}

func (r *policyReader) addCodes(glob string, holder value.Entry) {
	for _, entry := range r.entriesOf(holder) {
		code := value.Text(entry.Key)
		if !slices.Contains(docs.Codes(), code) {
			r.faults.Add(diag.Errorf(entry.Pos, "validate: no finding has the code %s", code).Suggest(code, slices.Values(docs.Codes())))
		}
		r.add(finding.Rule{Code: Code(code), Path: glob}, entry)
	}
}

func (r *policyReader) add(rule finding.Rule, given value.Entry) {
	rule.Severity = finding.Severity(value.Text(given.Value))
	if !slices.Contains([]finding.Severity{Error, Warning, finding.Ignore}, rule.Severity) {
		r.faults.Addf(given.Pos, "validate: %s must be error, warning or ignore, but is %s", value.Text(given.Key), value.Repr(given.Value))
	}
	r.policy = append(r.policy, rule)
}
