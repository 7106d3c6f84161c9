package pyyaml

import (
	"errors"
	"io"
	"strings"

	"gopkg.in/yaml.v3"

	"gosalt/internal/diag"
)

// yaml.v3 refuses three things that libyaml reads: a ? inside a plain scalar of a flow collection,
// the escape \/, and %YAML 1.2. Unicode noncharacters stand in for the first two while it parses.
const (
	maskedQuestionMark = "\ufdd0"
	maskedSlash        = "\ufdd1"
)

// parse returns the root of the only document, or nil if there is none.
func parse(src *diag.Source) (*yaml.Node, error) {
	if err := checkSize(src); err != nil {
		return nil, err
	}
	root, err := parseText(src, src.Text)
	if err == nil || strings.ContainsAny(src.Text, maskedQuestionMark+maskedSlash) {
		return root, err
	}
	masked := mask(src.Text)
	if masked == src.Text {
		return nil, err
	}
	root, err = parseText(src, masked)
	if root != nil {
		unmask(root)
	}
	return root, err
}

// Documents returns the root of each document of a stream, without giving their scalars a type.
func Documents(src *diag.Source) ([]*yaml.Node, error) {
	if err := checkSize(src); err != nil {
		return nil, err
	}
	roots, err := parseStream(src, src.Text)
	if err == nil {
		return roots, nil
	}
	roots, err = parseStream(src, mask(src.Text))
	for _, root := range roots {
		unmask(root)
	}
	return roots, err
}

func parseStream(src *diag.Source, text string) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, syntaxError(src, decoder, err)
		}
		roots = append(roots, document.Content[0])
	}
}

func parseText(src *diag.Source, text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err == nil {
		err = decoder.Decode(&second)
	}
	switch {
	case err == nil:
		return nil, diag.Errorf(src.At(second.Line), "a second YAML document starts here, but only one is allowed")
	case errors.Is(err, io.EOF):
		return first.Content[0], nil
	}
	return nil, syntaxError(src, decoder, err)
}

func mask(text string) string {
	var masked strings.Builder
	masked.Grow(len(text))
	for line := range strings.Lines(text) {
		if version, ok := strings.CutPrefix(line, "%YAML"); ok {
			masked.WriteString("%YAML" + strings.Replace(version, "1.2", "1.1", 1))
			continue
		}
		// Pairs of backslashes are set aside first: in "\\/" the slash is not escaped.
		for i, part := range strings.Split(maskQuestionMarks(line), `\\`) {
			if i > 0 {
				masked.WriteString(`\\`)
			}
			masked.WriteString(strings.ReplaceAll(part, `\/`, maskedSlash))
		}
	}
	return masked.String()
}

// maskQuestionMarks leaves only each ? that could be the indicator of a key.
func maskQuestionMarks(line string) string {
	if !strings.Contains(line, "?") {
		return line
	}
	var masked strings.Builder
	// previous is the last character that was not blank, and a newline while there were only bullets.
	previous := byte('\n')
	for i, char := range []byte(line) {
		bullet := isBlank(firstRune(line[i+1:]))
		if char != '?' || strings.IndexByte("[{,", previous) >= 0 || previous == '\n' && bullet {
			masked.WriteByte(char)
		} else {
			masked.WriteString(maskedQuestionMark)
		}
		switch {
		case char == '\r', bullet && char == ':':
			previous = '\n'
		case char == ' ', char == '\t', bullet && previous == '\n' && (char == '-' || char == '?'):
		default:
			previous = char
		}
	}
	return masked.String()
}

func unmask(node *yaml.Node) {
	slash := `\/`
	if node.Style&yaml.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	node.Value = strings.ReplaceAll(strings.ReplaceAll(node.Value, maskedQuestionMark, "?"), maskedSlash, slash)
	for _, child := range node.Content {
		unmask(child)
	}
}
