package gem

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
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

func (r Ruby) AddSource(ctx context.Context, h host.Host, source Source) error {
	r.keepSettings(ctx, h)
	added := map[string]*struct{}{source.Name(): {}}
	return r.Sources().Become(ctx, h, added, func(ctx context.Context, h host.Host) error {
		_, err := r.run(ctx, h, "sources", "--add="+string(source))
		return err
	})
}

// RemoveSource gives gem its own spelling, as it knows no other.
func (r Ruby) RemoveSource(ctx context.Context, h host.Host, source Source) error {
	r.keepSettings(ctx, h)
	gone := map[string]*struct{}{source.Name(): nil}
	return r.Sources().Become(ctx, h, gone, func(ctx context.Context, h host.Host) error {
		urls, _ := r.sources(ctx, h) // without them, the state's own spelling is tried
		if at := slices.IndexFunc(urls, func(url Source) bool { return url.Name() == source.Name() }); at >= 0 {
			source = urls[at]
		}
		_, err := r.run(ctx, h, "sources", "--remove="+string(source))
		return err
	})
}

func login() *regexp.Regexp { return regexp.MustCompile(`://[^/]*@`) }
