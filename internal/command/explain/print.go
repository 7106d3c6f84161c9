package explain

import (
	"fmt"
	"slices"
	"strings"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// maxBrief is the most characters of a value that share a line with its place.
const maxBrief = 100

// brief writes a value on one line.
func brief(v value.Value) string {
	text := strings.TrimSuffix(sim.YAML(v), "\n")
	if isContainer(v) || strings.Contains(text, "\n") {
		text = value.Repr(v)
	}
	if chars := []rune(text); len(chars) > maxBrief {
		return string(chars[:maxBrief]) + "…"
	}
	return text
}

func where(pos diag.Pos) string {
	if !pos.Known() {
		return "(no file)"
	}
	return pos.String()
}

// Text returns the answer for people, with the last word first.
func (a *Answer) Text() string {
	var out strings.Builder
	if text := sim.YAML(a.Value); isContainer(a.Value) || strings.Count(text, "\n") > 1 {
		fmt.Fprintf(&out, "%s on %s:\n%s", a.Key, a.Node, sim.Indent("  ", text))
	} else {
		fmt.Fprintf(&out, "%s on %s: %s", a.Key, a.Node, text)
	}
	out.WriteString("\nDefinitions, last first:\n")
	for _, definition := range slices.Backward(a.Definitions) {
		fmt.Fprintf(&out, "  %-10s  %s  %s%s\n", definition.Role, where(definition.Pos), definition.lead(a.Key), brief(definition.Value))
		for _, step := range slices.Backward(definition.Via) {
			fmt.Fprintf(&out, "                %s is listed at %s\n", step.Class, where(step.Pos))
		}
	}
	if len(a.References) > 0 {
		out.WriteString("\nMade of:\n")
		writeReferences(&out, a.References, "  ")
	}
	writeUses(&out, "Other keys made of it", a.Keys)
	if len(a.Lines) > 0 {
		out.WriteString("\nRead by:\n")
	}
	for _, line := range a.Lines {
		fmt.Fprintf(&out, "  %s\n", line)
	}
	writeUses(&out, "States that depend on it", a.States)
	writeUses(&out, "Files that depend on it", a.Files)
	if !a.OriginOnly && len(a.Lines)+len(a.States)+len(a.Files) == 0 {
		out.WriteString("\nNo state or template was seen to read it.\n")
	}
	return out.String()
}

// lead is the key of a definition, if it is not simply the one asked for.
func (d Definition) lead(asked string) string {
	switch {
	case d.Override:
		return "~" + d.Key + ": "
	case d.Constant:
		return "=" + d.Key + ": "
	case d.Key != asked:
		return d.Key + ": "
	}
	return ""
}

func writeReferences(out *strings.Builder, references []*Reference, indent string) {
	for _, reference := range references {
		written := ""
		if reference.Written != nil {
			written = "  " + brief(reference.Written)
		}
		fmt.Fprintf(out, "%s%s = %s  %s%s\n", indent, reference.Key, brief(reference.Value), where(reference.Pos), written)
		for _, definition := range reference.Overridden {
			fmt.Fprintf(out, "%s  overrides %s  %s\n", indent, where(definition.Pos), brief(definition.Value))
		}
		writeReferences(out, reference.References, indent+"  ")
	}
}

func writeUses(out *strings.Builder, title string, uses []Use) {
	if len(uses) > 0 {
		out.WriteString("\n" + title + ":\n")
	}
	for _, use := range uses {
		if use.Template != "" {
			use.Name += " from " + use.Template
		}
		fmt.Fprintf(out, "  %s  %s\n", use.Name, where(use.Pos))
	}
}

// placed starts a JSON object with a file and line, if they are known.
func placed(pos diag.Pos) *value.Dict {
	if !pos.Known() {
		return value.NewDict()
	}
	return value.NewDict().With("file", value.Str(pos.Source.Name)).With("line", value.Int(pos.Line))
}

func listOf[T any](items []T, data func(T) *value.Dict) *value.List {
	list := value.NewList()
	for _, item := range items {
		list.Append(data(item))
	}
	return list
}

// Data returns the answer as --output json prints it.
func (a *Answer) Data() *value.Dict {
	return value.NewDict().With("node", value.Str(a.Node)).With("key", value.Str(a.Key)).With("value", a.Value).
		With("winner", placed(a.Winner)).With("definitions", listOf(a.Definitions, Definition.data)).
		With("references", listOf(a.References, (*Reference).data)).With("keys", listOf(a.Keys, Use.data)).
		With("read_by", listOf(a.Lines, placed)).With("states", listOf(a.States, Use.data)).With("files", listOf(a.Files, Use.data)).
		With("warnings", sim.FaultData(a.Warnings))
}

func (d Definition) data() *value.Dict {
	via := value.NewList()
	for _, step := range d.Via {
		via.Append(placed(step.Pos).With("class", value.Str(step.Class)))
	}
	return placed(d.Pos).With("role", value.Str(d.Role)).With("class", value.Str(d.Class)).With("key", value.Str(d.Key)).
		With("value", d.Value).With("override", value.Bool(d.Override)).With("constant", value.Bool(d.Constant)).With("via", via)
}

func (r *Reference) data() *value.Dict {
	data := placed(r.Pos).With("key", value.Str(r.Key)).With("value", r.Value)
	if r.Written != nil {
		data.With("written", r.Written)
	}
	if len(r.Overridden) > 0 {
		data.With("overrides", listOf(r.Overridden, func(d reclass.Definition) *value.Dict { return placed(d.Pos).With("value", d.Value) }))
	}
	return data.With("references", listOf(r.References, (*Reference).data))
}

func (u Use) data() *value.Dict {
	data := placed(u.Pos).With("name", value.Str(u.Name))
	if u.Template != "" {
		data.With("template", value.Str(u.Template))
	}
	return data
}

// String returns the parameter as a line of a report.
func (u *Unused) String() string {
	text := fmt.Sprintf("%s: nothing reads _param:%s on %s", where(u.Pos), u.Name, phrase.Count(len(u.Nodes), "node"))
	if u.Meant != "" {
		text += "; did you mean " + u.Meant + "?"
	}
	return text
}

// UnusedData returns what --unused --output json prints.
func UnusedData(unused []*Unused, warnings []*diag.Error) *value.Dict {
	return value.NewDict().With("unused", listOf(unused, func(u *Unused) *value.Dict {
		data := placed(u.Pos).With("key", value.Str("_param:"+u.Name)).With("nodes", value.Strings(u.Nodes))
		if u.Meant != "" {
			data.With("did_you_mean", value.Str("_param:"+u.Meant))
		}
		return data
	})).With("warnings", sim.FaultData(warnings))
}
