package gem

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// Sources are named by Source.Name.
func (r Ruby) Sources() record.Kind[struct{}] {
	list := func(ctx context.Context, env *minion.Env) (map[string]struct{}, error) {
		urls, err := r.sources(ctx, env.View())
		all := map[string]struct{}{}
		for _, url := range urls {
			all[url.Name()] = struct{}{}
		}
		return all, err
	}
	stock := map[string]struct{}{"https://rubygems.org": {}}
	return record.Kind[struct{}]{Name: "gem source", Place: r.place(), List: list, Stock: stock}
}

func (r Ruby) sources(ctx context.Context, view host.View) ([]Source, error) {
	listing, err := r.ask(ctx, view, "sources", "--list")
	var urls []Source
	for word := range strings.FieldsSeq(listing) {
		if strings.Contains(word, "://") {
			urls = append(urls, Source(word))
		}
	}
	return urls, err
}

// Source is the URL of a server of gems.
type Source string

func (s *Source) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	if !regexp.MustCompile(`^(https?|file|s3)://\S+$`).MatchString(value.Text(given)) {
		return args.Mismatch("a URL", given)
	}
	*s = Source(value.Text(given))
	return nil
}

// Name leaves out a login, and a last slash.
func (s Source) Name() string {
	return strings.TrimSuffix(login().ReplaceAllString(string(s), "://"), "/")
}

func (s Source) hasLogin() bool { return login().MatchString(string(s)) }

func (s Source) isLike(other Source) bool { return s.Name() == other.Name() }

func (r Ruby) AddSource(ctx context.Context, h host.Host, source Source) error {
	host.KeepPaths(ctx, h, r.settingsFiles(h)...)
	added := map[string]*struct{}{source.Name(): {}}
	return r.Sources().Become(ctx, h, added, func(ctx context.Context, h host.Host) error {
		if !source.hasLogin() {
			_, err := r.run(ctx, h, "sources", "--add="+string(source))
			return err
		}
		// Like --add, this fails unless the server answers.
		if err := r.runWithSources(ctx, h, []Source{source}, "--update"); err != nil {
			return err
		}
		urls, err := r.sources(ctx, h)
		if err != nil {
			return err
		}
		return r.saveSources(ctx, h, append(slices.DeleteFunc(urls, source.isLike), source))
	})
}

// RemoveSource takes it in any spelling, and with any login.
func (r Ruby) RemoveSource(ctx context.Context, h host.Host, source Source) error {
	host.KeepPaths(ctx, h, r.settingsFiles(h)...)
	gone := map[string]*struct{}{source.Name(): nil}
	return r.Sources().Become(ctx, h, gone, func(ctx context.Context, h host.Host) error {
		urls, err := r.sources(ctx, h)
		if err != nil || !slices.ContainsFunc(urls, source.isLike) {
			return err
		}
		return r.saveSources(ctx, h, slices.DeleteFunc(urls, source.isLike))
	})
}

// saveSources keeps URLs out of the arguments. gem saves its list whenever it removes an entry, so it gets a spare one.
func (r Ruby) saveSources(ctx context.Context, h host.Host, urls []Source) error {
	const spare = "file:///gosalt-spare/"
	return r.runWithSources(ctx, h, append(urls, spare), "--remove="+spare)
}

// runWithSources puts a list in the place of gem's own.
func (r Ruby) runWithSources(ctx context.Context, h host.Host, urls []Source, option string) error {
	settings := ":sources:\n"
	for _, url := range urls {
		settings += "- " + string(url) + "\n"
	}
	_, err := tool.Run(ctx, h, r.withSettings(h, r.command(h, "sources", option), settings))
	return err
}

func login() *regexp.Regexp { return regexp.MustCompile(`://[^/]*@`) }
