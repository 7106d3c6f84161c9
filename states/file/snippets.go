package file

import (
	"context"
	"errors"

	"gosalt/internal/host"
	"gosalt/modules/cp"
	"gosalt/states"
)

// Snippets holds the arguments that take the text of an edit from other files.
type Snippets struct {
	Source       []cp.Candidate `salt:"source" doc:"A file that holds the text. It is rendered with Jinja unless template is false."`
	SourceHash   string         `salt:"source_hash" doc:"Its digest, or the URL or path of a file of checksums."`
	Sources      []string       `salt:"sources" doc:"Several files, each of which holds a text."`
	SourceHashes []string       `salt:"source_hashes" doc:"Their digests, in the same order."`
	cp.Templating
}

func (s Snippets) sources() ([]cp.Source, error) {
	switch {
	case len(s.Source) > 0 && len(s.Sources) > 0:
		return nil, errors.New("source and sources are mutually exclusive")
	case len(s.Source) > 0:
		return []cp.Source{{Candidates: s.Source, Hash: s.SourceHash}}, nil
	}
	sources := make([]cp.Source, len(s.Sources))
	for i, url := range s.Sources {
		sources[i].Candidates = []cp.Candidate{{URL: url}}
		if i < len(s.SourceHashes) {
			sources[i].Hash = s.SourceHashes[i]
		}
	}
	return sources, nil
}

// texts fetches and renders each source.
func (s Snippets) texts(ctx context.Context, env *states.Env) ([]string, error) {
	sources, err := s.sources()
	if err != nil {
		return nil, err
	}
	if env.Arguments.Field("template") == nil {
		s.Engine = "jinja"
	}
	var texts []string
	for _, source := range sources {
		source.TrustRoots = true
		source.UseETag = true // these states need no hash in Salt
		found, err := source.Resolve(ctx, env.Env, "")
		if err != nil {
			return nil, err
		}
		content, err := s.Render(ctx, found, nil)
		if err != nil {
			return nil, err
		}
		text, err := host.ReadAll(content)
		if err != nil {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}
