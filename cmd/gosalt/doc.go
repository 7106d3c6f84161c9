package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gosalt/internal/args/catalog"
	"gosalt/internal/command/doc"
)

func newDocCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doc [FUNCTION|MODULE]",
		Short: "Show the arguments of a state or execution function",
		Long: "Show the arguments of a state or execution function, the functions of a module, or all modules.\n" +
			"The topics requisites, globals and settings work too.\n" +
			"For a formula's own Python, use gosalt call sys.doc.",
		Example: examples(
			"gosalt doc file.managed",
			"gosalt doc pkg",
			"gosalt doc settings",
		),
		Args: takes(0, 1),
	}
	schema := command.Flags().Bool("schema", false, "print a JSON schema for SLS files")
	command.RunE = func(command *cobra.Command, names []string) error {
		all := doc.Catalog()
		var text string
		var err error
		switch {
		case *schema:
			text = all.Schema()
		case len(names) == 0:
			text = docIndex(all)
		default:
			text, err = docOf(all, names[0])
		}
		if err == nil {
			_, err = io.WriteString(command.OutOrStdout(), text)
		}
		return err
	}
	return command
}

func docIndex(all catalog.Catalog) string {
	modules := func(entries []catalog.Entry) string {
		return catalog.Wrap(strings.Join(catalog.Modules(entries), " "), "  ")
	}
	return "States:\n" + modules(all.States) + "\nExecution functions:\n" + modules(all.Functions) +
		"\nTopics:\n  requisites globals settings\n\nSee 'gosalt doc file' or 'gosalt doc file.managed'.\n"
}

// docOf shows both the state and the execution function of a name.
func docOf(all catalog.Catalog, name string) (string, error) {
	var parts, known []string
	for _, kind := range []struct {
		label   string
		entries []catalog.Entry
	}{{"state", all.States}, {"execution function", all.Functions}, {"topic", []catalog.Entry{all.Requisites, all.Globals, all.Settings}}} {
		switch found := catalog.Select(kind.entries, name); {
		case len(found) == 0:
		case found[0].Name == name:
			parts = append(parts, fmt.Sprintf("%s (%s)\n%s", name, kind.label, found[0].Text()))
		default:
			parts = append(parts, fmt.Sprintf("%s (%ss)\n%s", name, kind.label, summaries(found)))
		}
		for _, entry := range kind.entries {
			known = append(known, entry.Name, entry.Module())
		}
	}
	if len(parts) > 0 {
		return strings.Join(parts, "\n"), nil
	}
	salt := catalog.SaltFunctions()
	if catalog.SaltStates().Has(name) {
		salt = catalog.SaltStates()
	}
	return "", salt.Explain(name, "there is no function or module %s", slices.Values(known))
}

func summaries(entries []catalog.Entry) string {
	var out strings.Builder
	for _, entry := range entries {
		out.WriteString("  " + entry.Name + "\n" + catalog.Wrap(entry.Doc, "      "))
	}
	return out.String()
}
