// Package explain tells where a pillar value came from and what it reaches, and finds the parameters
// that nothing reads.
package explain

import (
	"context"
	"slices"
	"strings"

	"gosalt/engine/project"

	"gosalt/engine/sim"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/pillar/reclass"
)

// Question is one key of one node.
type Question struct {
	Node, Key string
	// OS is the simulated system.
	OS string
	// SLS is what to render; by default the node's own states.
	SLS []string
	// OriginOnly leaves out Uses, and with them all rendering.
	OriginOnly bool
}

// Answer is the history of a key. It is masked.
type Answer struct {
	Question
	Value value.Value
	// Winner is the line that has the last word. It is unknown for --set and for what reclass adds.
	Winner diag.Pos
	// Definitions are in the order of merging.
	Definitions []Definition
	References  []*Reference
	Uses
	// Warnings are the pillar's, and the faults that make Uses incomplete.
	Warnings []*diag.Error
}

// Role is what became of a definition.
type Role string

const (
	Wins       Role = "wins"
	Overridden Role = "overridden"
	// Merged is one of the lists or mappings that make up the value.
	Merged Role = "merged"
	// Encloses is a definition of a key above, which is no plain mapping.
	Encloses Role = "encloses"
)

// Definition is one place that sets the key.
type Definition struct {
	reclass.Definition
	Role Role
	// Via is the way by which its class came into the node.
	Via []reclass.Inclusion
}

// Reference is a key that the value is made of, with those that it is made of in turn.
type Reference struct {
	Key            string
	Value, Written value.Value
	Pos            diag.Pos
	References     []*Reference
	// Overridden are the definitions that Pos has replaced, last first.
	Overridden []reclass.Definition
}

// Explain answers a question.
func Explain(ctx context.Context, project *project.Project, question Question) (*Answer, error) {
	subject := sim.StartRendering(ctx, project, question.Node, question.OS)
	if err := subject.Err(); err != nil {
		return nil, err
	}
	entry, err := subject.Entry(question.Key)
	if err != nil {
		return nil, err
	}
	trace, err := sim.Trace(project, question.Node)
	if err != nil {
		return nil, subject.Secrets.Error(err)
	}
	answer := &Answer{Question: question, Winner: entry.Pos, Warnings: diag.Split(subject.Warnings())}
	// Templates may change the pillar. They run first, as where a value lands can show it to be a secret.
	loaded, asked := value.DeepCopy(subject.Pillar), value.DeepCopy(entry.Value)
	if !question.OriginOnly {
		answer.findUses(ctx, project, subject, entry)
	}
	answer.Value = sim.Masked(subject.Secrets, question.Key, asked)
	if trace != nil {
		tracer := &tracer{trace: trace, pillar: loaded, secrets: subject.Secrets, followed: map[string]bool{question.Key: true}}
		tracer.history(answer, isContainer(entry.Value))
	}
	if !slices.ContainsFunc(answer.Definitions, func(d Definition) bool { return d.Pos == entry.Pos }) {
		own := reclass.Definition{Pos: entry.Pos, Key: question.Key, Value: answer.Value}
		answer.Definitions = append(answer.Definitions, Definition{Definition: own, Role: Wins})
	}
	return answer, ctx.Err()
}

func isContainer(v value.Value) bool { return v.Type() == "dict" || v.Type() == "list" }

type tracer struct {
	trace   *reclass.Trace
	pillar  *value.Dict
	secrets *secret.Set
	// followed holds the keys whose references are listed already.
	followed map[string]bool
}

// history explains the key or, for an item of a list, the nearest key above it.
func (t *tracer) history(answer *Answer, merges bool) {
	key := answer.Key
	explanation, err := t.trace.Explain(key)
	for err != nil && strings.Contains(key, ":") {
		key = key[:strings.LastIndex(key, ":")]
		explanation, err = t.trace.Explain(key)
	}
	if err != nil || key != answer.Key && explanation.Value.Type() != "list" {
		return // The key is a pillar file's.
	}
	if key == answer.Key && explanation.Pos == answer.Winner {
		answer.References = t.references(explanation)
	}
	roles := rolesOf(explanation.Definitions, answer.Key, answer.Winner, merges)
	for i, definition := range explanation.Definitions {
		definition.Value = t.written(definition.Key, definition.Value)
		answer.Definitions = append(answer.Definitions, Definition{definition, roles[i], t.trace.IncludePath(definition.Class)})
	}
}

// rolesOf walks back from the winner: containers merge until one is marked to replace what came before.
func rolesOf(definitions []reclass.Definition, key string, winner diag.Pos, merges bool) []Role {
	roles := make([]Role, len(definitions))
	found, open := false, true
	for i, definition := range slices.Backward(definitions) {
		switch {
		case strings.HasPrefix(key, definition.Key+":") && open:
			roles[i] = Encloses
		case !found && definition.Pos == winner:
			roles[i], found = Wins, true
			if merges {
				roles[i] = Merged
			}
		case found && open && merges && !value.IsNone(definition.Value):
			roles[i] = Merged
		default:
			roles[i] = Overridden
		}
		open = open && (!found || !definition.Override)
	}
	return roles
}

func (t *tracer) references(of *reclass.Explanation) []*Reference {
	var references []*Reference
	listed := map[string]bool{}
	for _, target := range of.References {
		if listed[target.Key] {
			continue
		}
		listed[target.Key] = true
		explanation, err := t.trace.Explain(target.Key)
		if err != nil {
			continue // A later definition made the missing key harmless.
		}
		reference := &Reference{Key: target.Key, Value: sim.Masked(t.secrets, target.Key, explanation.Value), Pos: explanation.Pos}
		roles := rolesOf(explanation.Definitions, target.Key, explanation.Pos, isContainer(explanation.Value))
		for i, definition := range slices.Backward(explanation.Definitions) {
			if definition.Pos == explanation.Pos && len(explanation.References) > 0 {
				reference.Written = t.written(definition.Key, definition.Value)
			}
			if roles[i] == Overridden && definition.Pos != explanation.Pos {
				definition.Value = t.written(definition.Key, definition.Value)
				reference.Overridden = append(reference.Overridden, definition)
			}
		}
		if !t.followed[target.Key] {
			t.followed[target.Key] = true
			reference.References = t.references(explanation)
		}
		references = append(references, reference)
	}
	return references
}

// written masks a definition, which may hold a secret that no longer is the pillar's. A lone reference stays.
func (t *tracer) written(key string, v value.Value) value.Value {
	if t.secrets == nil || isLoneReference(v) {
		return v
	}
	// The nest makes a value a secret by any key on its way.
	replaced := &secret.Set{}
	replaced.Collect(value.Nest(strings.Split(key, ":"), v))
	addReplaced(replaced, v, sim.Masked(t.secrets, key, value.Lookup(t.pillar, key, ":")))
	return sim.Masked(t.secrets, key, sim.Masked(replaced, key, v))
}

// addReplaced adds what was written where the masked value now has a secret. No key tells that of a
// parameter which only a reference makes a password.
func addReplaced(secrets *secret.Set, written, masked value.Value) {
	switch masked := masked.(type) {
	case *value.Dict:
		mapping, _ := written.(*value.Dict)
		for key, item := range mapping.All() {
			addReplaced(secrets, item, masked.Field(value.Text(key)))
		}
	case value.Str:
		isHidden := strings.Contains(string(masked), secret.Mask) && strings.Trim(string(masked), "* \n") == ""
		if isHidden && !isContainer(written) && !isLoneReference(written) {
			secrets.Add(value.Text(written))
		}
	}
}

func isLoneReference(v value.Value) bool {
	text, _ := v.(value.Str)
	inner, ok := strings.CutPrefix(string(text), "${")
	return ok && strings.IndexByte(inner, '}') == len(inner)-1
}
