package render

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf8"

	"gosalt/internal/host"
	"gosalt/internal/jinja/expr"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

const machineFilterNames = "dns_check file_hashsum get_uid http_query is_bin_file is_empty is_text_file list_files which"

// machineFilter returns one of Salt's filters that ask the machine, or nil.
func (l *library) machineFilter(name string) expr.Filter {
	switch name {
	case "file_hashsum":
		return l.onPath(fileHashsum, "form", "chunk_size")
	case "is_empty":
		return l.onPath(isEmpty)
	case "is_text_file":
		return l.onPath(isTextFile, "blocksize")
	case "is_bin_file":
		return l.onPath(isBinFile)
	case "list_files":
		return l.onPath(listFiles)
	case "get_uid":
		return l.getUID
	case "which":
		return l.which
	case "dns_check":
		return l.dnsCheck
	case "http_query":
		return l.httpQuery
	}
	return nil
}

// pathFilter answers for a path, given the filter's arguments.
type pathFilter func(host.View, host.Path, *builtin.Params) (value.Value, error)

func (l *library) onPath(answer pathFilter, parameters ...string) expr.Filter {
	return func(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
		// A relative path starts at the root, as it does for Salt's minion service.
		path := host.Path("/").Join(value.Text(input))
		p := builtin.Bind(args, 0, parameters...)
		result, err := answer(l.job.Env.View(), path, &p)
		p.Fail(err)
		return p.Return(result)
	}
}

func fileHashsum(view host.View, path host.Path, p *builtin.Params) (value.Value, error) {
	content, err := view.Content(path)
	if err != nil {
		return nil, err
	}
	digest, err := host.DigestOf(content, p.Str(0, "sha256"))
	return value.Str(digest.Hex), err
}

func isEmpty(view host.View, path host.Path, _ *builtin.Params) (value.Value, error) {
	info, err := view.Stat(path)
	return value.Bool(err == nil && info.Kind != host.Dir && info.Size == 0), nil
}

// head returns the start of a file, and whether it could be read.
func head(view host.View, path host.Path, size int) ([]byte, bool) {
	content, err := view.Content(path)
	if err != nil {
		return nil, false
	}
	reader, err := content.Open()
	if err != nil {
		return nil, false
	}
	defer reader.Close()
	start, err := io.ReadAll(io.LimitReader(reader, int64(min(size, expr.MaxText))))
	return start, err == nil
}

// mostlyPlain reports whether at most 30% of chars are other than printable ASCII and the controls.
func mostlyPlain[C byte | rune](chars []C, controls string) bool {
	others := 0
	for _, char := range chars {
		if (char < ' ' || char > '~') && !strings.ContainsRune(controls, rune(char)) {
			others++
		}
	}
	return others*10 <= len(chars)*3
}

func isTextFile(view host.View, path host.Path, p *builtin.Params) (value.Value, error) {
	start, readable := head(view, path, p.Int(0, 512))
	return value.Bool(readable && !slices.Contains(start, 0) && (utf8.Valid(start) || mostlyPlain(start, "\n\r\t\f\b"))), nil
}

// isBinFile is not the opposite of isTextFile: in Salt, a file of Greek text is both.
func isBinFile(view host.View, path host.Path, _ *builtin.Params) (value.Value, error) {
	start, _ := head(view, path, 2048)
	return value.Bool(slices.Contains(start, 0) || !utf8.Valid(start) || !mostlyPlain(bytes.Runes(start), "\n\r\t\b")), nil
}

// listFiles gives a folder and all below it, sorted. It follows links, but into each folder only once.
func listFiles(view host.View, top host.Path, _ *builtin.Params) (value.Value, error) {
	found, entered := []host.Path{top}, map[host.Path]bool{}
	for next := 0; next < len(found); next++ {
		dir := found[next]
		if info, err := view.Stat(dir); err != nil || info.Kind != host.Dir {
			continue
		}
		resolved, err := view.Resolve(dir)
		if err != nil || entered[resolved] {
			continue
		}
		entered[resolved] = true
		members, _ := view.ReadDir(dir) // As in Salt, a folder that cannot be read looks empty.
		for _, member := range members {
			found = append(found, dir.Join(member.Name))
		}
		if err := builtin.CheckItems(len(found), 1); err != nil {
			return nil, err
		}
	}
	slices.Sort(found)
	return value.Strings(found), nil
}

func (l *library) getUID(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if _, err := args.Match(0); err != nil {
		return nil, err
	}
	if value.IsNone(input) {
		uid, _ := l.job.Env.View().Self()
		return value.Int(uid), nil
	}
	user, err := l.job.Env.View().User(value.Text(input))
	if errors.Is(err, fs.ErrNotExist) {
		return value.None, nil
	}
	return value.Int(user.UID), err
}

func (l *library) which(_ expr.Runtime, input value.Value, args value.Args) (value.Value, error) {
	if _, err := args.Match(0); err != nil || !value.Truth(input) {
		return value.None, err
	}
	return l.job.Env.Query(l.ctx, "cmd.which", value.Positional(input))
}
