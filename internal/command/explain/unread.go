package explain

import (
	"context"
	"slices"
	"strings"

	"gosalt/engine/project"
	"gosalt/engine/sim"
	"gosalt/internal/command/diff"
	"gosalt/internal/diag"
	"gosalt/internal/value"
	"gosalt/pillar"
)

// sampledNodes bounds the nodes that are rendered to find a reader of a key.
const sampledNodes = 10

// Unread returns a warning for each key of --set that changes nothing for the nodes. question has their OS and SLS.
func Unread(ctx context.Context, site *project.Project, nodes, keys []string, question Question) []*diag.Error {
	var warnings []*diag.Error
	for _, key := range keys {
		question.Key = key
		// gosalt itself reads these.
		if key == "test" || strings.HasPrefix(key, "gosalt:") || !site.HasFormulas() || isRead(ctx, site, nodes, question) {
			continue
		}
		warnings = append(warnings, diag.Errorf(diag.Pos{}, "nothing reads %s, which --set gives", key).Note(nearest(ctx, site, nodes[0], question)))
	}
	return warnings
}

// isRead errs on the side of yes.
func isRead(ctx context.Context, site *project.Project, nodes []string, question Question) bool {
	sure := len(nodes) <= sampledNodes
	for group := range slices.Chunk(nodes, len(nodes)/sampledNodes+1) {
		question.Node = group[0]
		subject := sim.StartRendering(ctx, site, question.Node, question.OS)
		if subject.Pillar == nil {
			return true
		}
		entry, err := subject.Entry(question.Key)
		if err != nil {
			return true
		}
		answer := Answer{Question: question}
		if answer.hasUse(ctx, site, subject, entry) || differsWithout(ctx, site, subject, question) {
			return true
		}
		sure = sure && subject.Compiled && len(subject.Guesses()) == 0
	}
	return len(nodes) == 0 || !sure && isMentioned(site, question.Key[strings.LastIndex(question.Key, ":")+1:])
}

// differsWithout finds the loops that read a key's name alone.
func differsWithout(ctx context.Context, site *project.Project, subject *sim.Rendering, question Question) bool {
	without := site.WithPillar(func(sources *pillar.Sources) {
		holder, steps := sources.Set, strings.Split(question.Key, ":")
		for _, step := range steps[:len(steps)-1] {
			holder, _ = holder.Field(step).(*value.Dict)
		}
		if holder != nil {
			holder.Delete(value.Str(steps[len(steps)-1]))
		}
	})
	other := sim.StartRendering(ctx, without, question.Node, question.OS)
	run(ctx, other, question.SLS)
	return other.Pillar == nil || len(diff.Effects(other, subject)) > 0
}

// isMentioned reports whether a word stands in any class or formula, perhaps in a branch that only a real node takes.
func isMentioned(site *project.Project, word string) bool {
	mentions := func(source *diag.Source) bool { return source != nil && strings.Contains(source.Text, word) }
	for _, model := range site.Pillar.Models {
		if slices.ContainsFunc(model.Sources(), mentions) {
			return true
		}
	}
	for _, env := range site.Files.Envs() {
		files, _ := site.Files.List(env, "")
		for _, file := range files {
			if !file.Info.Mode().IsRegular() {
				continue
			}
			if source, _ := file.Source(); mentions(source) {
				return true
			}
		}
	}
	return false
}

// nearest returns the advice that the pillar has for the key without --set.
func nearest(ctx context.Context, site *project.Project, node string, question Question) string {
	unset := site.WithPillar(func(sources *pillar.Sources) { sources.Set = value.NewDict() })
	subject := sim.StartRendering(ctx, unset, node, question.OS)
	if subject.Pillar == nil {
		return ""
	}
	if _, err := subject.Entry(question.Key); err != nil {
		return strings.Join(diag.Split(err)[0].Notes, " ")
	}
	return ""
}
