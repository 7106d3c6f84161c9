package postgres

import (
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Name is that of a role, a database or anything in one.
type Name string

// DecodeArg refuses a name that the server would cut short, and that would then never be found.
func (n *Name) DecodeArg(given value.Value) error {
	const longest = 63
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if len(text) > longest {
		return fmt.Errorf("PostgreSQL keeps only %d bytes of a name, and this has %d", longest, len(text))
	}
	*n = Name(text)
	return nil
}

// Names is a list, which may be written as one text with commas.
type Names []string

func (n *Names) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	var items []string
	if err := args.Decode(&items, given); err != nil {
		return err
	}
	for name := range strings.SplitSeq(strings.Join(items, ","), ",") {
		if strings.TrimSpace(name) != "" {
			*n = append(*n, strings.TrimSpace(name))
		}
	}
	return nil
}

func identifier[S ~string](name S) string {
	return `"` + strings.ReplaceAll(string(name), `"`, `""`) + `"`
}

// literal means the same with and without standard_conforming_strings.
func literal[S ~string](text S) string {
	quoted := "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(string(text)) + "'"
	if strings.Contains(quoted, `\`) {
		return "E" + quoted
	}
	return quoted
}

// clause returns nothing for an empty operand.
func clause[S ~string](keyword string, quote func(S) string, operand S) string {
	if operand == "" {
		return ""
	}
	return " " + keyword + " " + quote(operand)
}
