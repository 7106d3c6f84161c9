// Package vault reads secrets from HashiCorp Vault, with Salt's settings.
//
// A Server is the real one, asked with this machine's own login. Its For is what a fleet's controller asks on a
// node's behalf: with a token of that node's policies, which never leaves the controller. Simulated is for offline.
package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/value"
)

// Source answers questions. It is safe for concurrent use.
type Source interface {
	Ask(context.Context, Node, Question) (Answer, error)
}

// Node is who asks, as patterns of paths and policies see it.
type Node struct {
	Name           string
	Grains, Pillar *value.Dict
}

// Action is what a Question asks for.
type Action string

// The actions. None changes a secret.
const (
	Read Action = "read"
	// List answers with the names under the key "keys".
	List Action = "list"
	// Check fails unless the server can be asked. It takes no path.
	Check Action = "check"
)

// Question is about a path as `vault kv get` takes it.
type Question struct {
	Action Action
	Path   string
	// Version is that of a secret, or 0 for the latest.
	Version int
}

// Answer is what a path holds.
type Answer struct {
	// Data is nil if there is nothing, and Metadata unless the secret has versions.
	Data, Metadata *value.Dict
	// Unknown says that Vault was not asked, as the node is simulated.
	Unknown bool
}

// ErrMissing is the fault of a path or a key that holds nothing, as opposed to that of a server or a login.
var ErrMissing = errors.New("Vault has no secret") //nolint:staticcheck // a name

// Func is a Source.
type Func func(context.Context, Node, Question) (Answer, error)

func (f Func) Ask(ctx context.Context, node Node, question Question) (Answer, error) {
	return f(ctx, node, question)
}

// Simulated holds made-up secrets by their paths. All others are Unknown.
type Simulated struct{ Secrets *value.Dict }

func (s Simulated) Ask(_ context.Context, _ Node, question Question) (Answer, error) {
	if question.Action == Check {
		return Answer{}, nil
	}
	path, err := cleanPath(question.Path)
	if err != nil {
		return Answer{}, err
	}
	if question.Action == List {
		return s.list(path), nil
	}
	data, isGiven := s.Secrets.Field(path).(*value.Dict)
	if !isGiven {
		return Answer{Unknown: true}, nil
	}
	return Answer{Data: value.DeepCopy(data)}, nil
}

func (s Simulated) list(folder string) Answer {
	var names []string
	for path := range s.Secrets.Names() {
		if rest, isBelow := strings.CutPrefix(path, folder+"/"); isBelow {
			names = append(names, strings.SplitAfter(rest, "/")[0])
		}
	}
	slices.Sort(names)
	return Answer{Data: value.NewDict().With("keys", value.Strings(slices.Compact(names)))}
}

// cleanPath refuses a path that would lead elsewhere than it says, and the one that answers with the token.
func cleanPath(path string) (string, error) {
	path = strings.Trim(path, "/")
	for step := range strings.SplitSeq(path, "/") {
		if step == "" || step == "." || step == ".." {
			return "", fmt.Errorf("the Vault path %q is empty, or has an empty part, . or ..", path) //nolint:staticcheck // the dots are the subject
		}
	}
	if strings.Contains("/"+path+"/", "/auth/token/") {
		return "", fmt.Errorf("the Vault path %s would give away a token", path)
	}
	return path, nil
}
