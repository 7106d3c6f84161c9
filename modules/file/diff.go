package file

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"
	"golang.org/x/text/encoding/charmap"

	"gosalt/internal/host"
)

// Hidden stands for a diff under show_changes: false.
const Hidden = "<show_changes=False>"

const diffHeader = "--- \n+++ \n"

// Matching lines takes quadratic time at worst, so larger changes are only named.
const (
	maxDiffSize = 4 << 20
	maxDiffWork = 10_000_000
	largeChange = "Replace large file"
)

// fill reads until the buffer is full or the input ends.
func fill(reader io.Reader, buffer []byte) (int, error) {
	n, err := io.ReadFull(reader, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// Diff describes the change between two contents that differ, as Salt does: a unified diff, or a sentence
// if either is binary or large.
func (d Disclosure) Diff(old, updated host.Content) (string, error) {
	if d == NoText {
		return Hidden, nil
	}
	oldIsText, errOld := IsText(old)
	newIsText, errNew := IsText(updated)
	switch err := errors.Join(errOld, errNew); {
	case err != nil:
		return "", err
	case !oldIsText && !newIsText:
		return "Replace binary file", nil
	case !oldIsText:
		return "Replace binary file with text file", nil
	case !newIsText:
		return "Replace text file with binary file", nil
	case max(old.Size(), updated.Size()) > maxDiffSize:
		return largeChange, nil
	}
	before, errOld := host.ReadAll(old)
	after, errNew := host.ReadAll(updated)
	return d.TextDiff(string(before), string(after)), errors.Join(errOld, errNew)
}

// TextDiff is Python's unified diff without file names. It is empty for equal texts.
func TextDiff(old, updated string) string {
	if old == updated {
		return ""
	}
	if added, isAppended := strings.CutPrefix(updated, old); isAppended && strings.HasSuffix(old, "\n") && strings.Count(old, "\n") > manyLines {
		return appendedDiff(old, added)
	}
	before, after := diffLines(old), diffLines(updated)
	if matchingWork(before, after) > maxDiffWork {
		return largeChange
	}
	var diff strings.Builder
	diff.WriteString(diffHeader)
	_ = difflib.WriteUnifiedDiff(&diff, difflib.UnifiedDiff{A: before, B: after, Context: 3}) // a Builder cannot fail
	return diff.String()
}

// diffLines splits text after each newline. A line that is not UTF-8 is shown as Latin-1.
func diffLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		if !utf8.ValidString(line) {
			lines[i], _ = charmap.ISO8859_1.NewDecoder().String(line) // every byte is Latin-1
		}
	}
	return lines
}

// matchingWork estimates difflib's steps. For each run of common lines it makes one pass, which pairs each
// line of a with its occurrences in b, unless those are over a hundredth of b.
func matchingWork(a, b []string) int {
	occurrences, neighbours := map[string]int{}, map[[2]string]bool{}
	for i, line := range b {
		occurrences[line]++
		if i > 0 {
			neighbours[[2]string{b[i-1], line}] = true
		}
	}
	runs, pass := 0, len(a)
	for i, line := range a {
		if count := occurrences[line]; count > 0 && count <= len(b)/100+1 {
			pass += count
			if i == 0 || !neighbours[[2]string{a[i-1], line}] {
				runs++
			}
		}
	}
	return max(runs, 1) * pass
}

// IsText is Salt's guess from the first 512 bytes: no NUL, and UTF-8 or mostly printable ASCII.
func IsText(content host.Content) (bool, error) {
	reader, err := content.Open()
	if err != nil {
		return false, err
	}
	defer reader.Close()
	block := make([]byte, 512)
	n, err := fill(reader, block)
	block = block[:n]
	if err != nil || bytes.IndexByte(block, 0) >= 0 {
		return false, err
	}
	// The block may end inside a character.
	for cut := range utf8.UTFMax {
		if cut == 0 && utf8.Valid(block) || n == 512 && utf8.Valid(block[:n-cut]) {
			return true, nil
		}
	}
	odd := 0
	for _, b := range block {
		if (b < ' ' || b > '~') && strings.IndexByte("\n\r\t\f\b", b) < 0 {
			odd++
		}
	}
	return odd*10 <= n*3, nil
}

// Show returns what a preview prints of a new file: its text, or a note if it is binary or large.
func Show(content host.Content) (string, error) { return AllText.Show(content) }

// Show is the function Show, without the values unless all text may be shown.
func (d Disclosure) Show(content host.Content) (string, error) {
	if content.Size() > maxDiffSize {
		return "<large file>", nil
	}
	if text, err := IsText(content); err != nil || !text {
		return "<binary file>", err
	}
	data, err := host.ReadAll(content)
	lines := diffLines(string(data))
	if d != AllText {
		lines = withoutValues(lines)
	}
	return strings.Join(lines, ""), err
}

// manyLines is where matching costs more than writing, which adds up if many states append to one file.
const manyLines = 100

func appendedDiff(old, added string) string {
	start := len(old) - 1
	for range 3 {
		start = strings.LastIndexByte(old[:start], '\n')
	}
	context, lines := diffLines(old[start+1:]), diffLines(added)
	first := strings.Count(old, "\n") - len(context) + 1
	return fmt.Sprintf("%s@@ -%d,%d +%d,%d @@\n %s+%s",
		diffHeader, first, len(context), first, len(context)+len(lines), strings.Join(context, " "), strings.Join(lines, "+"))
}
