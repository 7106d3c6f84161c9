package doc

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/args/catalog"
)

// notSalts stands in a row in place of arguments, for a function that Salt no longer has or never had.
const notSalts = "-"

func TestNoStateIsSilentAboutAnArgumentOfSalts(t *testing.T) {
	all := Catalog()
	common := slices.Concat(namesOf(all.Globals), namesOf(all.Requisites))
	checkArguments(t, "testdata/salt-states.txt", all.States, common, catalog.SaltStates())
}

func TestNoFunctionIsSilentAboutAnArgumentOfSalts(t *testing.T) {
	checkArguments(t, "testdata/salt-functions.txt", Catalog().Functions, nil, catalog.SaltFunctions())
}

func checkArguments(t *testing.T, table string, entries []catalog.Entry, common []string, salt catalog.Salt) {
	t.Helper()
	rows := readRows(t, table)
	var withoutRow, silent, unlisted []string
	for _, entry := range entries {
		wanted, found := rows[entry.Name]
		delete(rows, entry.Name)
		if !found {
			withoutRow = append(withoutRow, entry.Name)
		}
		if !found || slices.Equal(wanted, []string{notSalts}) {
			continue
		}
		if !salt.Lists(entry.Name) {
			unlisted = append(unlisted, entry.Name)
		}
		declared := slices.Concat(namesOf(entry), common)
		for _, name := range wanted {
			if !slices.Contains(declared, name) {
				silent = append(silent, entry.Name+":"+name)
			}
		}
	}
	assert.Empty(t, silent, "take each argument, or declare it as args.Unsupported or args.Inert")
	assert.Empty(t, withoutRow, "give each a row in %s, with Salt's arguments or %q", table, notSalts)
	assert.Empty(t, slices.Sorted(maps.Keys(rows)), "%s has rows for functions that gosalt lacks", table)
	assert.Empty(t, unlisted, "list all of Salt's functions of these modules in internal/args/catalog")
}

// namesOf leaves out the parameters that take all other arguments, since they say nothing about any one.
func namesOf(entry catalog.Entry) (names []string) {
	for _, parameter := range entry.Parameters {
		if parameter.Kind != args.Rest && parameter.Kind != args.Extra {
			names = append(names, parameter.Names...)
		}
	}
	return names
}

func readRows(t *testing.T, table string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(table)
	require.NoError(t, err)
	rows := map[string][]string{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if len(words) > 0 && words[0] != "#" {
			require.NotContains(t, rows, words[0], "a second row")
			rows[words[0]] = words[1:]
		}
	}
	return rows
}
