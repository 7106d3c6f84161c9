package serializer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"gosalt/internal/value"
)

// tomlWriter has the layout of Python's toml, so that a file which Salt wrote does not change and restart a service.
type tomlWriter struct {
	text bytes.Buffer
	err  error
}

type tomlTable struct {
	*value.Dict
	// path is the dotted name, which the document itself lacks.
	path  string
	depth int
}

func (t tomlTable) child(key string, table *value.Dict) tomlTable {
	if t.path != "" {
		key = t.path + "." + key
	}
	return tomlTable{Dict: table, path: key, depth: t.depth + 1}
}

// tree writes a table whose header is written, and then the tables below it, level by level.
func (w *tomlWriter) tree(root tomlTable, isDocument bool) {
	var own tomlWriter
	queue := own.body(root)
	w.err = own.err
	switch text := own.text.String(); {
	case isDocument:
		w.text.WriteString(text)
	case strings.HasPrefix(text, "["):
		w.text.WriteString("\n" + text)
	default:
		w.text.WriteString(text + "\n")
	}
	for len(queue) > 0 && w.err == nil {
		table := queue[0]
		var inner tomlWriter
		below := inner.body(table)
		w.err = inner.err
		queue = append(queue[1:], below...)
		if inner.text.Len() == 0 && len(below) > 0 {
			continue // the headers below it imply this one
		}
		if isDocument && w.text.Len() > 0 && !bytes.HasSuffix(w.text.Bytes(), []byte("\n\n")) {
			w.text.WriteString("\n")
		}
		fmt.Fprintf(&w.text, "[%s]\n%s", table.path, &inner.text)
	}
}

// body writes a table's values, then its arrays of tables, and returns the tables in it.
func (w *tomlWriter) body(table tomlTable) (below []tomlTable) {
	if table.depth > value.MaxDepth {
		w.err = value.ErrTooDeep
		return nil
	}
	var members []tomlTable
	for name, item := range table.All() {
		key := tomlKey(name)
		nested, isTable := item.(*value.Dict)
		list, isList := item.(*value.List)
		switch {
		case isTable:
			below = append(below, table.child(key, nested))
		case isList && list.Len() > 0 && !slices.ContainsFunc(list.Items, isNoTable):
			for _, member := range list.Items {
				members = append(members, table.child(key, member.(*value.Dict)))
			}
		case !value.IsNone(item):
			fmt.Fprintf(&w.text, "%s = %s\n", key, w.inline(item, table.depth))
		}
	}
	for i := 0; i < len(members) && w.err == nil; i++ {
		fmt.Fprintf(&w.text, "[[%s]]\n", members[i].path)
		w.tree(members[i], false)
	}
	return below
}

func isNoTable(item value.Value) bool {
	_, isTable := item.(*value.Dict)
	return !isTable
}

func (w *tomlWriter) inline(data value.Value, depth int) string {
	if depth > value.MaxDepth {
		w.err = value.ErrTooDeep
	}
	if w.err != nil {
		return ""
	}
	switch data := data.(type) {
	case value.Bool:
		return strings.ToLower(value.Text(data))
	case value.Int:
		return value.Text(data)
	case value.Float:
		return strings.NewReplacer("e+0", "e+", "e-0", "e-").Replace(value.Text(data))
	case value.Str:
		return tomlString(string(data))
	case tomlTime:
		line, err := toml.Marshal(map[string]any{"t": data.native})
		w.err = err
		return strings.TrimSpace(strings.TrimPrefix(string(line), "t ="))
	case *value.Dict:
		var pairs []string
		for key, item := range data.All() {
			if !value.IsNone(item) {
				pairs = append(pairs, tomlKey(key)+" = "+w.inline(item, depth+1))
			}
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	case *value.List, *value.Tuple:
		items, _ := value.Items(data) // both have items
		var texts strings.Builder
		for _, item := range items {
			texts.WriteString(" " + w.inline(item, depth+1) + ",")
		}
		return "[" + texts.String() + "]"
	}
	w.err = fmt.Errorf("TOML cannot hold a %s", data.Type())
	return ""
}

func tomlKey(key value.Value) string {
	const bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	text := value.Text(key)
	if text != "" && strings.Trim(text, bare) == "" {
		return text
	}
	return tomlString(text)
}

func tomlString(text string) string {
	const escaped, letters = "\"\\\t\n\r", `"\tnr`
	quoted := []byte{'"'}
	for _, char := range text {
		switch i := strings.IndexRune(escaped, char); {
		case i >= 0:
			quoted = append(quoted, '\\', letters[i])
		case unicode.IsControl(char):
			quoted = fmt.Appendf(quoted, `\u%04x`, char)
		default:
			quoted = append(quoted, string(char)...)
		}
	}
	return string(append(quoted, '"'))
}
