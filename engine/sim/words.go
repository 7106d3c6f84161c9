package sim

import (
	"strconv"
	"strings"

	"gosalt/engine"
	"gosalt/engine/report"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// YAML writes a value for people: in its own order, and never folded. An absent one is empty.
func YAML(v value.Value) string {
	if v == nil {
		return ""
	}
	if v == value.Str(secret.Mask) {
		return secret.Mask + "\n"
	}
	text, err := pyyaml.Dump(v, pyyaml.Options{KeepOrder: true, AllowUnicode: true, Blocks: true, Width: -1})
	if err != nil {
		return "(" + err.Error() + ")\n"
	}
	if body, ok := strings.CutSuffix(text, "\n...\n"); ok {
		return body + "\n"
	}
	return text
}

// Indent puts prefix before each line.
func Indent(prefix, text string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(prefix + line)
	}
	return indented.String()
}

// Masked returns the value of a key, fit to print. An absent one stays absent.
func Masked(secrets *secret.Set, key string, v value.Value) value.Value {
	if v == nil {
		return nil
	}
	// An item of a list is a secret by the list's key.
	var name string
	for step := range strings.SplitSeq(key, ":") {
		if _, err := strconv.Atoi(step); err != nil {
			name = step
		}
	}
	return secrets.Value(value.NewDict().With(name, v)).(*value.Dict).Field(name)
}

// FaultData returns faults in the form that they have in apply's JSON.
func FaultData(faults []*diag.Error) value.Value {
	return report.Data("", "", &engine.Outcome{Warnings: faults}).Field("warnings")
}
