package aliases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/sysconf"
)

// Name is the local address that an alias forwards.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	*n = Name(text)
	if text == "" || parseLine(text+": x").name != text {
		return fmt.Errorf("%q is no name for an alias: it must not be empty, and needs quotes around : and #", text)
	}
	return sysconf.OneLine("an alias", text)
}

// Target is where mail goes: addresses, files or programs, between commas.
type Target string

func (t *Target) DecodeArg(given value.Value) error {
	var targets []string
	if err := args.Decode(&targets, given); err != nil {
		return err
	}
	text := strings.TrimSpace(strings.Join(targets, ", "))
	*t = Target(text)
	if text == "" || parseLine("x: "+text).target != text {
		return fmt.Errorf("%q is no target: it must not be empty, and needs quotes around a word that starts with #", text)
	}
	return sysconf.OneLine("a target", text)
}

// line is one of the file. As in aliases(5), one that starts with a blank continues the alias above it.
type line struct {
	name, target, comment string
	continues             bool
}

func parseLine(text string) line {
	var parsed line
	colon := -1
	quoted := false
	for i, char := range []byte(text) {
		if char == '"' {
			quoted = !quoted
		}
		if !quoted && char == ':' && colon < 0 {
			colon = i
		}
		if !quoted && char == '#' && (i == 0 || isBlank(text[i-1])) {
			kept := strings.TrimRight(text[:i], " \t")
			parsed.comment = text[len(kept):]
			text = kept
			break
		}
	}
	switch {
	case strings.TrimSpace(text) == "":
	case isBlank(text[0]):
		parsed.continues = true
		parsed.target = strings.TrimSpace(text)
	case colon >= 0:
		parsed.name = strings.TrimSpace(text[:colon])
		parsed.target = strings.TrimSpace(text[colon+1:])
	}
	return parsed
}

func isBlank(char byte) bool { return char == ' ' || char == '\t' }

// Table is the aliases file.
type Table struct{ *sysconf.Table[line] }

// Read reads /etc/aliases, or the file that the setting, grain or pillar key aliases.file names.
func Read(env *minion.Env) (Table, error) {
	const key = "aliases.file"
	given := cmp.Or(env.Config.Opts.Field(key), env.Grains.Field(key), env.Pillar.Field(key))
	path, err := host.ParsePath(cmp.Or(value.Text(given), "/etc/aliases"))
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", key, err)
	}
	table, err := sysconf.Read(env, path, parseLine)
	return Table{table}, err
}

// extent returns the numbers of the lines that make up the alias which starts at a line.
func (t Table) extent(start int) []int {
	numbers := []int{start}
	for i := start + 1; i < len(t.Lines) && t.Lines[i].Entry.name == ""; i++ {
		if t.Lines[i].Entry.continues {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

func (t Table) targetAt(start int) Target {
	var parts []string
	for _, i := range t.extent(start) {
		parts = append(parts, t.Lines[i].Entry.target)
	}
	return Target(strings.TrimSpace(strings.Join(parts, " ")))
}

// starts returns the first line of each alias of a name. Mail servers ignore its case.
func (t Table) starts(name Name) (numbers []int) {
	for i, line := range t.Lines {
		if strings.EqualFold(line.Entry.name, string(name)) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// Target returns that of the first alias of a name, which is the one that Postfix and Exim use, or "".
func (t Table) Target(name Name) Target {
	starts := t.starts(name)
	if starts == nil {
		return ""
	}
	return t.targetAt(starts[0])
}

// Set makes target the only one of a name, in the place of its first alias.
func (t Table) Set(name Name, target Target) {
	starts := t.starts(name)
	text := string(name) + ": " + string(target)
	switch {
	case starts == nil:
		t.Append(text)
	case len(starts) > 1 || t.targetAt(starts[0]) != target:
		text += t.Lines[starts[0]].Entry.comment
		t.Remove(name)
		t.Splice(starts[0], starts[0], text)
	}
}

// Remove takes out every alias of a name.
func (t Table) Remove(name Name) {
	for _, start := range slices.Backward(t.starts(name)) {
		for _, i := range slices.Backward(t.extent(start)) {
			t.Splice(i, i+1)
		}
	}
}

// Commit saves the edits and has the mail server, if there is one, rebuild its database. That fails while a
// server is not yet configured, which a later state may do, so its failure is a warning.
func (t Table) Commit(ctx context.Context, h host.Host) (warnings []string, err error) {
	if !t.Edited() {
		return nil, nil
	}
	if err := t.SaveAs(h, host.Attrs{Mode: new(host.Mode(0o644))}); err != nil {
		return nil, err
	}
	if _, found := host.Which(h, "newaliases"); !found {
		return nil, nil
	}
	rebuild := tool.Command("newaliases")
	h.Keep(ctx, host.Thing{Kind: "mail", Name: "aliases"}, func() (host.Reversal, error) {
		return host.Reversal{After: host.Running(rebuild)}, nil
	})
	_, err = tool.RunOrForesee(ctx, host.Foreseeing(h), rebuild, func() error { return nil })
	if err != nil {
		return []string{"The mail server does not know the change yet: " + err.Error()}, nil
	}
	return nil, nil
}
