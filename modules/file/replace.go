package file

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
)

// PatternFlags are the flags of a regular expression.
type PatternFlags pattern.Flags

func (f *PatternFlags) DecodeArg(given value.Value) error {
	flags, err := pattern.ParseFlags(given)
	*f = PatternFlags(flags)
	return err
}

// Fallback holds the arguments that say where text goes if its place is not found.
type Fallback struct {
	AppendIfNotFound  bool `salt:"append_if_not_found" doc:"If nothing matches, add the text at the end."`
	PrependIfNotFound bool `salt:"prepend_if_not_found" doc:"If nothing matches, add the text at the start."`
}

func (f Fallback) wanted() bool { return f.AppendIfNotFound || f.PrependIfNotFound }

func (f Fallback) add(text string, lines ...string) string {
	if f.AppendIfNotFound {
		return AppendLines(text, lines)
	}
	return PrependLines(text, lines)
}

// Replacement is the edit of file.replace.
type Replacement struct {
	Pattern string       `salt:"pattern,required" doc:"A Python regular expression."`
	Repl    string       `salt:"repl,required" doc:"The new text, in which \\1 and \\g<name> stand for groups."`
	Count   int          `salt:"count" doc:"The most matches to replace; 0 means all."`
	Flags   PatternFlags `salt:"flags" default:"8" doc:"Python's flags, as a list of names or a number; by default MULTILINE."`
	Fallback
	NotFoundContent  string     `salt:"not_found_content" doc:"What to add in place of repl when nothing matches."`
	BackslashLiteral bool       `salt:"backslash_literal" doc:"Take the backslashes of repl as text."`
	IgnoreIfMissing  bool       `salt:"ignore_if_missing" doc:"Do nothing if the file does not exist."`
	_                args.Inert `salt:"bufsize|preserve_inode"`
}

func (r Replacement) Validate() error {
	if r.AppendIfNotFound && r.PrependIfNotFound {
		return errors.New("only one of append_if_not_found and prepend_if_not_found is permitted")
	}
	if _, err := pattern.Compile(r.Pattern, pattern.Flags(r.Flags)); err != nil {
		return fmt.Errorf("pattern: %w", err)
	}
	return nil
}

// Edit returns text with the replacement made.
func (r Replacement) Edit(text string) (string, error) {
	expression, err := pattern.Compile(r.Pattern, pattern.Flags(r.Flags))
	if err != nil {
		return "", err
	}
	repl := r.Repl
	if r.BackslashLiteral {
		repl = strings.ReplaceAll(repl, `\`, `\\`)
	}
	updated, replaced, err := expression.Sub(repl, text, r.Count)
	if err == nil && replaced == 0 && isAllCRLF(text) && !mentionsReturn(r.Pattern+repl) {
		// $ does not match before a carriage return.
		updated, replaced, err = expression.Sub(repl, strings.ReplaceAll(text, "\r\n", "\n"), r.Count)
		updated = strings.ReplaceAll(updated, "\n", "\r\n")
	}
	if err != nil || replaced > 0 || !r.wanted() {
		return updated, err
	}
	// The added text need not match the pattern, so it is looked for too.
	content := cmp.Or(r.NotFoundContent, r.Repl)
	lines := strings.Split(strings.ReplaceAll(content, "\r\n", "\n"), "\n")
	added := "^" + pattern.Escape(strings.Join(lines, lineEnding(text))) + `\r?$`
	if found, err := matchesIn(text, added, pattern.Flags(r.Flags)|pattern.Multiline); found || err != nil {
		return text, err
	}
	return r.add(text, lines...), nil
}

func isAllCRLF(text string) bool {
	count := strings.Count(text, "\r\n")
	return count > 0 && count == strings.Count(text, "\n")
}

func mentionsReturn(source string) bool {
	return strings.Contains(source, "\r") || strings.Contains(source, `\r`)
}

func matchesIn(text, source string, flags pattern.Flags) (bool, error) {
	expression, err := pattern.Compile(source, flags)
	if err != nil {
		return false, err
	}
	match, err := expression.Search(text)
	return match != nil, err
}

type replaceCall struct {
	Subject
	Replacement
	Saving
	Encoded
	DryRun     bool `salt:"dry_run" doc:"Return the diff without writing."`
	SearchOnly bool `salt:"search_only" doc:"Only tell whether the pattern matches."`
}

func (r replaceCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	if r.SearchOnly {
		search := searchCall{Subject: r.Subject, Encoded: r.Encoded, Pattern: r.Pattern, Flags: r.Flags, IgnoreIfMissing: r.IgnoreIfMissing}
		return search.Call(ctx, env, h)
	}
	doc, err := r.ReadDocument(h, r.Path, r.IgnoreIfMissing)
	if err != nil || !doc.Exists() {
		return value.Bool(false), err
	}
	return r.rewrite(env, h, doc, r.DryRun, r.Edit)
}

type searchCall struct {
	Subject
	Pattern         string       `salt:"pattern,required" doc:"A Python regular expression."`
	Flags           PatternFlags `salt:"flags" default:"8" doc:"Python's flags, as a list of names or a number; by default MULTILINE."`
	IgnoreIfMissing bool         `salt:"ignore_if_missing" doc:"Answer False if the file does not exist."`
	Multiline       bool         `salt:"multiline" doc:"Add MULTILINE to the flags."`
	Encoded
	_ args.Inert `salt:"bufsize"`
}

func (s searchCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	doc, err := s.ReadDocument(h, s.Path, s.IgnoreIfMissing)
	if err != nil || !doc.Exists() {
		return value.Bool(false), err
	}
	flags := pattern.Flags(s.Flags)
	if s.Multiline {
		flags |= pattern.Multiline
	}
	found, err := matchesIn(doc.Text, s.Pattern, flags)
	return value.Bool(found), err
}
