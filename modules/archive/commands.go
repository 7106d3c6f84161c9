package archive

import (
	"context"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
	"gosalt/modules/file"
)

// program is the arguments of the functions that run an archiver.
type program struct {
	Cwd   host.Path        `salt:"cwd" doc:"The directory to run in."`
	Runas string           `salt:"runas" doc:"The user to run as."`
	_     args.Unsupported `salt:"template"`
}

func (p program) run(ctx context.Context, h host.Host, argv ...[]string) (value.Value, error) {
	command, err := p.command(h, argv...)
	if err != nil {
		return nil, err
	}
	return lines(tool.Run(ctx, h, command))
}

// command starts where the cmd family's would, but is none of the author's, so a preview does not run it.
func (p program) command(view host.View, argv ...[]string) (host.Command, error) {
	command, err := cmd.Shell{Cwd: p.Cwd, Runas: p.Runas}.Command(view, "")
	command.Argv = slices.Concat(argv...)
	command.MergeStderr = true
	command.Authored = false
	return command, err
}

func lines(output string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	return value.Strings(file.SplitLines(output)), nil
}

// expand replaces each absolute path that has wildcards by the paths that match, if any do.
func expand(view host.View, sources []string) (paths []string) {
	for _, source := range sources {
		found, _ := file.Name(source).Glob(view) // a relative path is left to the program
		for _, path := range found {
			paths = append(paths, string(path))
		}
		if found == nil {
			paths = append(paths, source)
		}
	}
	return paths
}

type tarCommand struct {
	Options string       `salt:"options,required" doc:"The options that come before the file's name, such as xzf."`
	Tarfile string       `salt:"tarfile,required" doc:"The archive."`
	Sources cmd.Keywords `salt:"sources" doc:"The paths to pack, or the members to extract."`
	Dest    string       `salt:"dest" doc:"The directory that tar changes to."`
	program
}

func (t tarCommand) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	place := []string{t.Tarfile}
	if t.Dest != "" {
		place = append(place, "--directory="+t.Dest)
	}
	command, err := t.command(h, []string{"tar"}, strings.Fields(t.Options), place, []string{"--"}, expand(h, t.Sources))
	if err != nil {
		return nil, err
	}
	if onlyLists := strings.Trim(t.Options, "- vzjJaf") == "t"; onlyLists {
		return lines(tool.Ask(ctx, h, command))
	}
	return lines(tool.Run(ctx, h, command))
}

type zipCommand struct {
	ZipFile host.Path    `salt:"zip_file,required" doc:"The archive to write."`
	Sources cmd.Keywords `salt:"sources,required" doc:"The paths to pack."`
	program
}

func (z zipCommand) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return z.run(ctx, h, []string{"zip", "-r", string(z.ZipFile), "--"}, expand(h, z.Sources))
}

type gzipCommand struct {
	File string `salt:"sourcefile|gzipfile,required" doc:"The file, which the result replaces."`
	program
	Options string `salt:"options" doc:"Options for the program."`
}

func (g gzipCommand) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return g.run(ctx, h, []string{"gzip"}, strings.Fields(g.Options), []string{"--", g.File})
}

type gunzipCommand struct{ gzipCommand }

func (g gunzipCommand) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	g.Options += " --decompress"
	return g.gzipCommand.Call(ctx, env, h)
}
