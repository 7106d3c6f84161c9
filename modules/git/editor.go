package git

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
)

// replacingEditor removes a key, if it is given one, and adds text. Both come in the environment, which unlike
// arguments other users cannot read. It edits as git does: in a copy whose name locks the file, and which then takes its place.
// While git removes the key, a stand-in takes the place of a subsection that holds a secret.
// After a comment git leaves an emptied section's header, which is then used again.
// It prints "edited" for success, since git config ignores an editor's exit status.
const replacingEditor = `swap() {
	[ -n "$GOSALT_GIT_SUBSECTION" ] || return 0
	rest=$(cat "$lock" && echo .) || return
	while [ "$rest" != "${rest#*"$1"}" ]; do printf %s "${rest%%"$1"*}$2" || return; rest=${rest#*"$1"}; done >"$lock" &&
		printf %s "${rest%.}" >>"$lock"
}
drop() {
	swap "$GOSALT_GIT_SUBSECTION" '"` + standIn + `"' && git config --file "$lock" --unset-all -- "$GOSALT_GIT_KEY" &&
		swap '"` + standIn + `"' "$GOSALT_GIT_SUBSECTION"
}
f() {
	file=$(readlink -f "$1") && lock=$file.lock && (umask 077; set -C; true >"$lock") || exit
	trap 'rm -f "$lock"; exit 1' HUP INT TERM
	{ [ ! -e "$file" ] || cp -p "$file" "$lock"; } &&
		{ [ -z "$GOSALT_GIT_KEY" ] || drop; } &&
		{ [ -z "$(tail -c 1 "$lock")" ] || echo; last=$(tail -n 1 "$lock"); printf %s "${GOSALT_GIT_TEXT#"$last
"}"; } >>"$lock" &&
		trap - HUP INT TERM && mv -f "$lock" "$file" || { rm -f "$lock"; exit 1; }
	echo edited
}; f`

const standIn = "gosalt-stand-in"

// edit is a change of a key that no argument may show. git config takes a value only as an argument, but it
// lets an editor write the file.
type edit struct {
	key Key
	// replaces says that the key has values, and secretKey that its subsection holds a secret.
	replaces, secretKey bool
	values              []string
}

func (e edit) run(ctx context.Context, h host.Host, c Config) error {
	if slices.ContainsFunc(e.values, func(text string) bool { return strings.Contains(text, "\x00") }) {
		return errors.New("a value cannot hold a NUL")
	}
	var dropped, hidden string
	switch section, subsection, name := e.key.parts(); {
	case e.replaces && e.secretKey && subsection != "":
		dropped = section + "." + standIn + "." + name
		hidden = quote(strings.TrimSuffix(subsection, "."))
	case e.replaces:
		dropped = string(e.key)
	}
	g, words := c.command("--edit")
	g.Env = []string{
		"GIT_EDITOR=" + replacingEditor, "GOSALT_GIT_KEY=" + dropped, "GOSALT_GIT_SUBSECTION=" + hidden,
		"GOSALT_GIT_TEXT=" + e.key.paragraph(e.values),
	}
	g.mergeStderr = true
	said, err := g.Run(ctx, h, words...)
	failure, failed := errors.AsType[tool.Failure](err)
	if !failed && (err != nil || strings.HasSuffix(said, "edited")) {
		return err
	}
	// git's complaint quotes the editor, and so does the shell's.
	complaint := Redact(strings.ReplaceAll(said, replacingEditor, "sh"))
	return tool.Failure{Program: "git config", Result: host.Result{Status: cmp.Or(failure.Status, 1), Stderr: complaint}}
}
