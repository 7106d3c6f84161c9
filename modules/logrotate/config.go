package logrotate

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
)

// source is one file of the configuration.
type source struct {
	doc file.Document
	outline
	// fault is why an included file could not be read. It matters only to an edit that may concern the file.
	fault error
}

// config is the main file, followed by all that it includes.
type config []source

func load(view host.View, main host.Path) (config, error) {
	var all config
	for queue := []host.Path{main}; len(queue) > 0; queue = queue[1:] {
		next := read(view, queue[0])
		if next.fault != nil && len(all) == 0 {
			return nil, next.fault
		}
		if slices.ContainsFunc(all, func(seen source) bool { return seen.doc.Path == next.doc.Path }) {
			continue
		}
		all = append(all, next)
		for _, global := range next.globals {
			if global.name == "include" {
				queue = append(queue, included(view, host.Path(path.Clean(global.argument)))...)
			}
		}
	}
	return all, nil
}

func read(view host.View, at host.Path) source {
	var found source
	found.doc, found.fault = file.ReadDocument(view, file.Name(at), false)
	if found.fault != nil {
		return found
	}
	var err error
	if found.outline, err = parse(file.SplitLines(found.doc.Text)); err != nil {
		found.fault = fmt.Errorf("%s:%w", at, err)
	}
	return found
}

// included leaves out what logrotate does by default: the copies that editors and packages leave.
func included(view host.FileView, at host.Path) []host.Path {
	const taboo = `,v .bak .cfsaved .disabled .dpkg-bak .dpkg-del .dpkg-dist .dpkg-new .dpkg-old .dpkg-tmp .new .old
		.orig .rpmnew .rpmorig .rpmsave .swp .ucf-dist .ucf-new .ucf-old ~`
	members, err := view.ReadDir(at)
	if err != nil {
		return []host.Path{at}
	}
	var files []host.Path
	for _, member := range members {
		endsName := func(ending string) bool { return strings.HasSuffix(member.Name, ending) }
		if member.Kind != host.Dir && !slices.ContainsFunc(strings.Fields(taboo), endsName) {
			files = append(files, at.Join(member.Name))
		}
	}
	return files
}

// data is the configuration in Salt's form.
func (c config) data() *value.Dict {
	all := value.NewDict()
	keysByFile := value.NewDict()
	for i, source := range c {
		own := dataOf(source.globals)
		for _, block := range source.blocks {
			for _, log := range block.logs {
				own.With(log, dataOf(block.directives))
			}
		}
		if i > 0 {
			keysByFile.With(source.doc.Path.Base(), value.Strings(slices.Collect(own.Names())))
		}
		for key, item := range own.All() {
			all.Set(key, item)
		}
	}
	if keysByFile.Len() > 0 {
		all.With("include files", keysByFile)
	}
	return all
}

func dataOf(directives []directive) *value.Dict {
	data := value.NewDict()
	for _, directive := range directives {
		data.With(directive.name, typed(directive.argument))
	}
	return data
}

// typed is true for a directive without an argument.
func typed(argument string) value.Value {
	if argument == "" {
		return value.Bool(true)
	}
	if number, err := strconv.ParseInt(argument, 10, 64); err == nil && strconv.FormatInt(number, 10) == argument {
		return value.Int(number)
	}
	return value.Str(strings.Join(strings.Fields(argument), " "))
}
