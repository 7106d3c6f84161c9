package augeas

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// top is the node that stands for the root directory.
const top = "/files"

// Tree says how files become a tree.
type Tree struct {
	Context, Lens string
	LoadPath      []string
}

// source is a file, with its node and the lens that reads it.
type source struct {
	node, lens string
	doc        file.Document
}

// text ends with a line break, as lenses expect.
func (s source) text() string {
	if s.doc.Text == "" || strings.HasSuffix(s.doc.Text, "\n") {
		return s.doc.Text
	}
	return s.doc.Text + "\n"
}

// Edit is a file, and the text that it is to have.
type Edit struct {
	file.Document
	Updated string
}

type Edits []Edit

func (e Edits) Save(h host.Host) error {
	for _, edit := range e {
		if err := edit.Save(h, edit.Updated, "", host.Attrs{}); err != nil {
			return err
		}
	}
	return nil
}

// Check refuses paths that lead to no file.
func (t Tree) Check(changes []Change) error {
	for _, change := range changes {
		for _, at := range change.paths {
			if path := change.within(t.Context).words[at]; !strings.HasPrefix(path, top+"/") {
				return fmt.Errorf("the path %s must start with %s/, or follow a context that does", path, top)
			}
		}
	}
	return nil
}

// Edit returns the files that the changes would alter.
func (t Tree) Edit(ctx context.Context, env *minion.Env, changes []Change) (Edits, error) {
	var paths []string
	var script string
	for _, change := range changes {
		change = change.within(t.Context)
		script += line(change.command, change.words...)
		for _, at := range change.paths {
			paths = append(paths, change.words[at])
		}
	}
	sources, err := t.sources(ctx, env, paths)
	if err != nil {
		return nil, err
	}
	for i, source := range sources {
		script += line("retrieve", source.lens, fmt.Sprint("/in/", i), source.node, fmt.Sprint("/out/", i))
	}
	said, err := t.run(ctx, env.View(), sources, script+"print /out/*\n")
	if err != nil {
		return nil, err
	}
	var edits Edits
	for i, source := range sources {
		_, rest, _ := strings.Cut("\n"+said, fmt.Sprintf("\n/out/%d = ", i))
		quoted, _, _ := strings.Cut(rest, "\n")
		updated, err := strconv.Unquote(quoted)
		if err != nil {
			return nil, fmt.Errorf("augtool gave no text for %s", source.doc.Path)
		}
		if updated != source.text() {
			edits = append(edits, Edit{source.doc, updated})
		}
	}
	return edits, nil
}

// Match maps nodes to their values.
func (t Tree) Match(ctx context.Context, env *minion.Env, path string) (*value.Dict, error) {
	found := value.NewDict()
	sources, err := t.sources(ctx, env, []string{path})
	if errors.Is(err, tool.ErrGuessed) {
		return found, nil
	}
	if err != nil {
		return nil, err
	}
	said, err := t.run(ctx, env.View(), sources, line("match", path))
	if err != nil {
		return nil, err
	}
	// A value is printed as it is, with any line breaks.
	for _, entry := range strings.Split("\n"+said, "\n"+top+"/")[1:] {
		node, text, _ := strings.Cut(entry, " = ")
		found.With(top+"/"+node, value.Str(text))
		if text == "(none)" {
			found.With(top+"/"+node, value.None)
		}
	}
	return found, nil
}

func (t Tree) sources(ctx context.Context, env *minion.Env, paths []string) ([]source, error) {
	var sources []source
	for _, path := range paths {
		node, name, err := locate(env.View(), path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(sources, func(known source) bool { return known.node == node }) {
			continue
		}
		found := source{node: node, lens: t.Lens}
		if found.doc, err = file.ReadDocument(env.View(), file.Name(name), true); err != nil {
			return nil, err
		}
		if !found.doc.Exists() && t.Lens != "" && t.Context != "" && node != strings.TrimRight(t.Context, "/") {
			return nil, host.Missing("%s does not exist", name)
		}
		if found.lens == "" {
			if found.lens, err = t.lensFor(ctx, env, name); err != nil {
				return nil, err
			}
		}
		sources = append(sources, found)
	}
	return sources, nil
}

// locate follows a path through folders, to the file that it is about. That may be missing.
func locate(view host.FileView, path string) (node string, name host.Path, err error) {
	steps, found := strings.CutPrefix(path, top+"/")
	node = top
	name = "/"
	for step := range strings.SplitSeq(steps, "/") {
		if !found || step == "" || step == ".." || strings.ContainsAny(step, "*[") {
			break
		}
		node += "/" + step
		name = name.Join(strings.ReplaceAll(step, `\`, ""))
		info, err := host.OrAbsent(view.Stat(name))
		if err != nil || info.Kind != host.Dir {
			return node, name, err
		}
	}
	return "", "", fmt.Errorf("the path %s must name one file below %s, without a pattern", path, top)
}

// lensFor asks which module would load a file. A pattern without a slash is about its last name.
func (t Tree) lensFor(ctx context.Context, env *minion.Env, name host.Path) (string, error) {
	const query = `/augeas/load/*["%[1]s" =~ glob(incl)]` +
		`[count(excl["%[1]s" =~ glob(.) or "%[2]s" =~ glob(.)]) = 0]/lens`
	script := line("match", fmt.Sprintf(query, name, name.Base()))
	said, err := minion.LookAt(env, fmt.Sprint("lens ", t.LoadPath, name), func(view host.View) (string, error) {
		return t.ask(ctx, view, script)
	})
	if err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(said, "\n")
	if _, lens, found := strings.Cut(first, " = "); found {
		return lens, nil
	}
	if _, err := env.View().Stat(name); err != nil {
		return "", host.Missing("%s does not exist", name)
	}
	return "", fmt.Errorf("no lens of Augeas is meant for %s; name one as lens, with the file as context", name)
}

// run loads the sources before script. augtool tells of a text or a tree that does not fit a lens only when asked.
func (t Tree) run(ctx context.Context, view host.View, sources []source, script string) (string, error) {
	var loading string
	for i, source := range sources {
		loading += line("set", fmt.Sprint("/in/", i), source.text())
		loading += line("store", source.lens, fmt.Sprint("/in/", i), source.node)
	}
	said, err := t.ask(ctx, view, loading+script+"errors\n")
	if err != nil {
		return "", err
	}
	if answer, clean := strings.CutSuffix(said, "  (no errors)"); clean {
		return strings.TrimSuffix(answer, "\n"), nil
	}
	// The rest of the message quotes the file's values, and pages of the lens.
	_, fault, _ := strings.Cut("\n"+said, "\nError in files")
	place, rest, _ := strings.Cut(fault, "\n")
	cause, _, _ := strings.Cut(strings.TrimSpace(rest), "\n")
	if strings.Contains(place, "put_failed") {
		return "", fmt.Errorf("the lens cannot write the changed %s; a value may need quotes", place)
	}
	return "", fmt.Errorf("the lens cannot read %s: %s", place, cause)
}

func (t Tree) ask(ctx context.Context, view host.View, script string) (string, error) {
	command := tool.Command("augtool", "--noload")
	if t.Lens != "" && !strings.HasPrefix(t.Lens, "@") {
		command.Argv = append(command.Argv, "--noautoload")
	}
	for _, folder := range t.LoadPath {
		command.Argv = append(command.Argv, "--include="+folder)
	}
	// In another locale readline drops what is no character, and an inputrc can bind any key.
	command.Env = []string{"LC_ALL=C", "INPUTRC=/dev/null"}
	command.Stdin = script
	said, err := tool.Ask(ctx, view, command)
	if errors.Is(err, fs.ErrNotExist) {
		return "", host.Missing("augtool is not installed; it is in the package augeas-tools, or augeas with rpm")
	}
	if tool.Said(err, "Can not find lens") {
		return "", t.lacksLens(view)
	}
	return said, err
}

// lacksLens allows for one that an earlier state of a preview writes, and that augtool cannot see.
func (t Tree) lacksLens(view host.View) error {
	module, _, _ := strings.Cut(strings.ToLower(t.Lens), ".")
	for _, folder := range append(slices.Clip(t.LoadPath), "/usr/share/augeas/lenses") {
		_, err := view.Stat(host.Path("/").Join(folder).Join(module + ".aug"))
		if err == nil && view.RunMode().IsPreview() {
			return fmt.Errorf("augtool cannot yet load the lens %s, so %w", t.Lens, host.ErrDeferred)
		}
	}
	return host.Missing("Augeas has no lens %s; a lens is named like Shellvars.lns", t.Lens)
}
