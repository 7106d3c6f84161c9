package check

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

// classLint finds what reclass reads without complaint, but not as its author meant.
type classLint struct {
	source   *diag.Source
	findings []Finding
}

func lintClass(source *diag.Source) []Finding {
	documents, err := pyyaml.Documents(source)
	if err != nil || len(documents) == 0 || documents[0].Kind != yaml.MappingNode {
		return nil // loading the class has reported it
	}
	lint, root := classLint{source: source}, documents[0]
	sections := []string{"classes", "applications", "parameters", "exports", "environment", "sops"}
	for i := 0; i < len(root.Content); i += 2 {
		// A key that holds an anchor is there to be referred to.
		if key := root.Content[i]; !slices.Contains(sections, key.Value) && root.Content[i+1].Anchor == "" {
			lint.warn(UnknownKey, diag.Errorf(source.At(key.Line), "reclass ignores the top-level key %s", key.Value).
				Suggest(key.Value, slices.Values(sections)))
		}
	}
	lint.walk(root, false)
	return lint.findings
}

func (l *classLint) warn(code Code, warning *diag.Error) {
	l.findings = append(l.findings, unattached(code, Warning, warning)...)
}

func (l *classLint) walk(node *yaml.Node, isSecret bool) {
	switch node.Kind {
	case yaml.ScalarNode:
		l.number(node, isSecret)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			l.walk(item, isSecret)
		}
	case yaml.MappingNode:
		lines := map[string]int{}
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			if first := lines[key.Value]; first > 0 && key.Kind == yaml.ScalarNode && key.Value != "<<" {
				l.warn(DuplicateKey, diag.Errorf(l.source.At(key.Line), "the key %s replaces the one at line %d", key.Value, first))
			}
			lines[key.Value] = key.Line
			l.walk(node.Content[i+1], isSecret || secret.IsSecretKey(key.Value))
		}
	}
}

// number warns of a plain scalar that prints differently once YAML has read it as a number.
func (l *classLint) number(node *yaml.Node, isSecret bool) {
	written := node.Value
	octal := len(written) > 1 && written[0] == '0' && !strings.Contains(written, ".")
	if node.Style != 0 || strings.Trim(written, "0123456789.:") != "" || !octal && !strings.ContainsAny(written, ".:") {
		return
	}
	read, err := pyyaml.Load(&diag.Source{Text: written}, pyyaml.Reclass)
	if _, isNumber := value.AsFloat(read); err != nil || !isNumber || value.Text(read) == written {
		return
	}
	warning := diag.Errorf(l.source.At(node.Line), "%s is read as the number %s", written, value.Text(read))
	if isSecret {
		warning = diag.Errorf(diag.Pos{Source: &diag.Source{Name: l.source.Name, Text: strings.ReplaceAll(l.source.Text, written, secret.Mask)}, Line: int32(node.Line)},
			"this secret is read as a number with other digits")
	}
	l.warn(AmbiguousNumber, warning.Note("put it in quotes to keep it as written"))
}
