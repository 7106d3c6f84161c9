package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/internal/value"
)

// inSaltsWords returns a result with the habits of Salt's file states that only its own outputters keep:
// they repeat or drop what the report says, and would be noise under `gosalt apply`.
func inSaltsWords(result *engine.Result) *engine.Result {
	if result.Chunk.Module != "file" || result.Status == engine.Failed || result.Changes.Len() == 0 {
		return result
	}
	worded := *result
	pending, name := result.Status == engine.Pending, path.Clean(result.Chunk.Name)
	made := func(change value.Value) bool {
		details, _ := change.(*value.Dict)
		return details.Field("directory") != nil
	}
	switch function := result.Chunk.Function; {
	case function == "managed" && pending:
		worded.Comment += "\nNote: No changes made, actual changes may\nbe different due to other states."
	case function == "directory" && pending && result.Changes.Field("recursion") == nil && result.Changes.Field("backup") == nil:
		worded.Comment = listChanges(name, result.Changes)
	case function == "directory" && !pending && made(result.Changes.Field(name)):
		worded.Comment = ""
	case function == "recurse" && result.Changes.Len() > 1:
		if top, _ := result.Changes.Field(name).(*value.Dict); made(top.Field(name)) {
			worded.Changes = result.Changes.Copy()
			worded.Changes.Delete(value.Str(name))
		}
	case function == "append" && result.Changes.Field("diff") != nil:
		worded.Changes = result.Changes.Copy().With("diff", value.Str(spaceHeaders(value.Text(result.Changes.Field("diff")))))
	}
	return &worded
}

// listChanges names a folder's members, then the folder, then what is to be removed.
func listChanges(folder string, changes *value.Dict) string {
	rank := func(entry value.Entry) int {
		if details, _ := entry.Value.(*value.Dict); details.Field("removed") != nil {
			return 2
		} else if entry.Key == value.Str(folder) {
			return 1
		}
		return 0
	}
	var list strings.Builder
	list.WriteString("The following files will be changed:\n")
	for _, entry := range slices.SortedStableFunc(slices.Values(changes.Entries()), func(a, b value.Entry) int { return cmp.Compare(rank(a), rank(b)) }) {
		details, _ := entry.Value.(*value.Dict)
		for what, change := range details.All() {
			fmt.Fprintf(&list, "%s: %s - %s\n", value.Text(entry.Key), value.Text(what), value.Text(change))
		}
	}
	return list.String()
}

// spaceHeaders puts a blank line after each header of a diff, and leaves its last line unended.
func spaceHeaders(diff string) string {
	spaced := lines(diff)
	for i, line := range spaced {
		if i < 2 && (line == "--- " || line == "+++ ") || strings.HasPrefix(line, "@@ ") {
			spaced[i] += "\n"
		}
	}
	return strings.Join(spaced, "\n")
}
