package saltfilters

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

// formatXML writes the last key of a mapping as the root element. A mapping's scalars become its
// attributes, its containers its children, and a list repeats its key.
func formatXML(p *params) (value.Value, error) {
	entries := needDict(p, 0).Entries()
	if len(entries) == 0 {
		return nil, errors.New("needs a mapping whose key names the root element")
	}
	root := entries[len(entries)-1]
	if _, ok := root.Value.(*value.List); ok {
		return nil, errors.New("the root element cannot be a list")
	}
	w := xmlWriter{escaper: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")}
	w.WriteString("<?xml version=\"1.0\" ?>\n")
	err := w.element(value.Text(root.Key), root.Value, "")
	return builtin.Markup(w.String()), err
}

type xmlWriter struct {
	strings.Builder
	walker
	escaper *strings.Replacer
}

func checkXMLName(name string) error {
	for i, char := range name {
		if !unicode.IsLetter(char) && char != '_' && (i == 0 || !unicode.IsDigit(char) && !strings.ContainsRune("-.:", char)) {
			return fmt.Errorf("%q is not a valid name in XML", name)
		}
	}
	if name == "" {
		return errors.New("a name in XML cannot be empty")
	}
	return nil
}

func (w *xmlWriter) element(tag string, content value.Value, margin string) error {
	defer w.leave()
	if err := errors.Join(w.enter(), checkXMLName(tag), builtin.CheckText(w.Len(), 1)); err != nil {
		return err
	}
	switch content := builtin.Plain(content).(type) {
	case *value.List:
		for _, item := range content.Items {
			if err := w.element(tag, item, margin); err != nil {
				return err
			}
		}
	case *value.Dict:
		return w.parent(tag, content, margin)
	case value.Str, value.Bool, value.Int, value.BigInt, value.Float:
		if text := value.Text(content); text == "" {
			fmt.Fprintf(w, "%s<%s/>\n", margin, tag)
		} else {
			fmt.Fprintf(w, "%s<%s>%s</%[2]s>\n", margin, tag, w.escaper.Replace(text))
		}
	default:
		return fmt.Errorf("a value of type %s cannot be written as XML", content.Type())
	}
	return nil
}

func (w *xmlWriter) parent(tag string, content *value.Dict, margin string) error {
	w.WriteString(margin + "<" + tag)
	var children []value.Entry
	for _, entry := range content.Entries() {
		switch entry.Value.(type) {
		case *value.Dict, *value.List:
			children = append(children, entry)
		default:
			if err := checkXMLName(value.Text(entry.Key)); err != nil {
				return err
			}
			fmt.Fprintf(w, ` %s="%s"`, value.Text(entry.Key), w.escaper.Replace(value.Text(entry.Value)))
		}
	}
	if len(children) == 0 {
		w.WriteString("/>\n")
		return nil
	}
	w.WriteString(">\n")
	for _, child := range children {
		if err := w.element(value.Text(child.Key), child.Value, margin+" "); err != nil {
			return err
		}
	}
	w.WriteString(margin + "</" + tag + ">\n")
	return nil
}
