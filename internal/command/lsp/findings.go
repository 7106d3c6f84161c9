package lsp

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gosalt/engine/check"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
)

// maxVariants bounds the findings of one code at a line, as each node may have its own.
const maxVariants = 3

type findingKey struct {
	path    string
	line    int
	code    check.Code
	message string
}

// known is a finding that is shown.
type known struct {
	check.Finding
	path string
	// written is its line when it was found. Once that has changed, the finding is outdated.
	written string
}

// marked is a finding at its place, with the word there and the one that was likely meant.
type marked struct {
	diagnostic
	slip, meant string
}

// texts reads each file once. It has only the open ones if the project cannot be read.
func (c *checker) texts(open buffers, s *site) func(path string) text {
	cache := map[string]text{}
	return func(path string) text {
		if _, isRead := cache[path]; !isRead {
			content := open[path].text
			if s != nil {
				content, _ = s.content(path)
			}
			cache[path] = newText(content)
		}
		return cache[path]
	}
}

func (c *checker) keyOf(found check.Finding) findingKey {
	path := c.edited
	if found.File != "" {
		path, _ = filepath.Abs(found.File)
	}
	return findingKey{realPath(path), found.Line, found.Code, found.Message}
}

func (c *checker) add(found check.Finding, textOf func(string) text) {
	key := c.keyOf(found)
	if old := c.known[key]; old != nil {
		found.Nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Nodes, found.Nodes))))
	}
	t := textOf(key.path)
	c.known[key] = &known{Finding: found, path: key.path, written: t.at(t.line(found.Line - 1))}
}

func (c *checker) replace(ctx context.Context, open buffers, s *site, findings []check.Finding) {
	clear(c.known)
	textOf := c.texts(open, s)
	for _, found := range findings {
		c.add(found, textOf)
	}
	c.publish(ctx, open, s)
}

// merge takes the findings of the checked nodes. One that they no longer have is taken for mended on all that are owed
// a check, which brings it back if it is not.
func (c *checker) merge(v view, checked map[string]bool, findings []check.Finding, wasHasty bool) {
	textOf, owed := c.texts(v.buffers, v.site), setOf(c.owed)
	again := map[findingKey]bool{}
	var fresh []check.Finding
	for _, found := range findings {
		key := c.keyOf(found)
		again[key] = true
		old := c.known[key]
		if old != nil && wasHasty {
			found.Severity = old.Severity
			found.Notes = old.Notes
		}
		// A node that was not checked may read the key of a class.
		if f := v.fileAt(key.path); found.Code != check.UnreadKey || old != nil || f.purpose == modelFile && f.name == "" {
			fresh = append(fresh, found)
		}
	}
	for key, old := range c.known {
		// Only a check of all nodes finds a class unused.
		wasSought := old.Code != check.UnusedClass && (!wasHasty || old.Code != check.UnreadKey && old.Code != check.NotIdempotent)
		isMended := !again[key] && slices.ContainsFunc(old.Nodes, func(name string) bool { return checked[name] })
		old.Nodes = slices.DeleteFunc(old.Nodes, func(name string) bool { return wasSought && (checked[name] || isMended && owed[name]) })
		if t := textOf(old.path); wasSought && len(old.Nodes) == 0 || t.at(t.line(old.Line-1)) != old.written || t.content == "" {
			delete(c.known, key)
		}
	}
	for _, found := range fresh {
		c.add(found, textOf)
	}
}

func (c *checker) sorted() []*known {
	return slices.SortedFunc(maps.Values(c.known), func(a, b *known) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
}

// publish sends the files whose findings have changed, and always the one that was edited.
func (c *checker) publish(ctx context.Context, open buffers, s *site) {
	root, textOf := folderAt(c.workspace.Layout.Dir), c.texts(open, s)
	shown, variants := map[string][]marked{c.edited: nil}, map[findingKey]int{}
	for _, found := range c.sorted() {
		place := findingKey{path: found.path, line: found.Line, code: found.Code}
		variants[place]++
		if variants[place] <= maxVariants {
			shown[found.path] = append(shown[found.path], mark(found.Finding, textOf(found.path), root))
		}
	}
	before := *c.workspace.shown.Swap(&shown)
	for _, path := range distinct(slices.Concat([]string{c.edited}, slices.Sorted(maps.Keys(shown)), slices.Sorted(maps.Keys(before)))) {
		if path != c.edited && slices.Equal(shown[path], before[path]) {
			continue
		}
		sent := publishDiagnostics{open.uri(path, root), []diagnostic{}}
		for _, m := range shown[path] {
			sent.Diagnostics = append(sent.Diagnostics, m.diagnostic)
		}
		_ = c.conn.Notify(context.WithoutCancel(ctx), "textDocument/publishDiagnostics", sent) // the reader notices a closed connection
	}
}

func mark(found check.Finding, t text, root folder) marked {
	lines := append([]string{found.Message}, found.Notes...)
	if len(found.Nodes) > 0 {
		lines = append(lines, "affects "+phrase.Some(found.Nodes, shownNames))
	}
	m := marked{diagnostic: diagnostic{Severity: severityWarning, Code: string(found.Code), Source: "gosalt"}}
	m.Message = diag.Printable(root.shorten(strings.Join(lines, "\n")))
	if found.Severity == check.Error {
		m.Severity = severityError
	}
	meant := diag.Meant(lines)
	at := t.placeOf(found, meant)
	m.Range = t.rangeOf(at)
	if written := t.at(at); meant != "" && written != meant && (written == found.Subject || isNear(written, meant)) {
		m.slip = written
		m.meant = meant
	}
	return m
}

func isNear(word, meant string) bool {
	return diag.Nearest(word, slices.Values([]string{meant})) != "" || diag.IsSlip(word, meant)
}

// placeOf looks for what a finding is about from its column on, in its line, and in the block of text that starts there.
func (t text) placeOf(found check.Finding, meant string) span {
	line := t.trim(t.line(found.Line - 1))
	fromColumn := span{min(max(t.column(found.Line, found.Column), line.start), line.end), line.end}
	stretches := []span{fromColumn, line}
	if strings.ContainsAny(t.at(span{max(line.end-2, line.start), line.end}), "|>") {
		stretches = append(stretches, span{line.start, len(t.content)})
	}
	for _, stretch := range stretches {
		if at, ok := t.find(stretch, found.Subject); ok {
			return at
		}
	}
	isApart := func(char rune) bool { return !isNamePart(char) && !strings.ContainsRune(meant, char) }
	if slip := diag.Nearest(meant, strings.FieldsFuncSeq(t.at(line), isApart)); slip != "" {
		return t.findInLine(found.Line, slip)
	}
	if end := t.wordEnd(fromColumn.start); found.Column > 0 && end > fromColumn.start {
		fromColumn.end = end
	}
	return fromColumn
}

func (r *request) codeAction() (any, error) {
	actions := []codeAction{}
	for _, m := range (*r.workspace.shown.Load())[r.document.path] {
		isAsked := r.Range.Start.Line <= m.Range.End.Line && m.Range.Start.Line <= r.Range.End.Line
		// The text may have changed since.
		isThere := r.document.at(span{r.document.offset(m.Range.Start), r.document.offset(m.Range.End)}) == m.slip
		title := "Change " + m.slip + " to " + m.meant
		if m.meant != "" && isAsked && isThere && !slices.ContainsFunc(actions, func(a codeAction) bool { return a.Title == title }) {
			edit := workspaceEdit{map[string][]textEdit{r.TextDocument.URI: {{m.Range, m.meant}}}}
			actions = append(actions, codeAction{title, "quickfix", []diagnostic{m.diagnostic}, true, edit})
		}
	}
	return actions, nil
}
