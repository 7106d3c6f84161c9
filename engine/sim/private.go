package sim

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

// maxSearched bounds the files in which values of the pillar are looked for.
const maxSearched = 1 << 20

// isPrivate reports whether a state's arguments keep the values of its one file out of reports.
func (r *Rendering) isPrivate(ctx context.Context, chunk *low.Chunk) bool {
	if engine.IsUnlogged(chunk) {
		return true
	}
	state := r.Job.Decoded(chunk)
	writer, ok := state.State.(states.Writer)
	if !ok || !writesOneFile(state.Definition) {
		return false
	}
	return slices.ContainsFunc(writer.Writes(ctx, r.StateEnv(state)), func(content states.Content) bool {
		return content.Hidden || !content.Shown && (content.Private || file.IsClosed(r.Host(), content.Path.Dir()))
	})
}

// ShownArguments is Arguments without the values of a private file's content, or of a state with no_log.
func (r *Rendering) ShownArguments(state *low.Chunk) *value.Dict {
	arguments := Arguments(state)
	if r.Secrets != nil && engine.IsUnlogged(state) {
		for i, argument := range arguments.Entries() {
			if name := value.Text(argument.Key); name != "no_log" && !high.IsRequisite(name) {
				arguments.Entries()[i].Value = value.Str(secret.Mask)
			}
		}
		return arguments
	}
	for _, name := range []string{"contents", "dataset"} {
		given := arguments.Field(name)
		if given == nil || r.Secrets == nil || !r.isPrivate(context.Background(), state) {
			continue
		}
		text, isText := given.(value.Str)
		if !isText {
			text = value.Str(YAML(given))
		}
		arguments.With(name, value.Str(file.WithoutValues(string(text))))
	}
	return arguments
}

// learnSecrets goes by where a value of the pillar lands. One that only private files hold is a secret
// whatever its key is called, if it looks like a password or is the whole of such a file.
func (r *Rendering) learnSecrets() {
	var private, public [][]byte
	for _, written := range r.Files {
		if written.Content == nil || written.Content.Size() > maxSearched || !written.Private && !written.Hidden() {
			continue
		}
		text, _ := host.ReadAll(written.Content) // what cannot be read is not printed either
		private = append(private, bytes.TrimSpace(text))
	}
	if len(private) == 0 || r.Secrets == nil {
		return
	}
	for _, written := range r.Files {
		if written.Content != nil && written.Content.Size() <= maxSearched && !written.Private && !written.Hidden() {
			text, _ := host.ReadAll(written.Content)
			public = append(public, text)
		}
	}
	whole := r.wholeContents()
	eachText(r.Pillar, 0, func(text string) {
		sought := []byte(strings.TrimSpace(text))
		holds := func(content []byte) bool { return bytes.Contains(content, sought) }
		isWhole := whole[text] || slices.ContainsFunc(private, func(content []byte) bool { return bytes.Equal(content, sought) })
		if (isWhole || secret.LooksGenerated(text) && slices.ContainsFunc(private, holds)) && !slices.ContainsFunc(public, holds) {
			r.Secrets.Add(text)
		}
	})
}

// wholeContents returns the texts of which contents_pillar makes private files: a list of lines has several.
func (r *Rendering) wholeContents() map[string]bool {
	texts := map[string]bool{}
	for _, written := range r.Files {
		if !written.Private {
			continue
		}
		for _, state := range written.States {
			eachText(state.Arguments.Field("contents_pillar"), 0, func(key string) {
				eachText(value.Lookup(r.Pillar, key, ":"), 0, func(text string) { texts[text] = true })
			})
		}
	}
	return texts
}

func eachText(data value.Value, depth int, visit func(string)) {
	if depth > value.MaxDepth {
		return
	}
	switch data := data.(type) {
	case value.Str:
		visit(string(data))
	case *value.List:
		for _, item := range data.Items {
			eachText(item, depth+1, visit)
		}
	case *value.Dict:
		for _, item := range data.All() {
			eachText(item, depth+1, visit)
		}
	}
}
