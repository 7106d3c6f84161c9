package reclass

import (
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// automaticKey holds the parameters that every node gets: its name and environment.
const automaticKey = "_reclass_"

// automatic returns them, with path and parts if inFull.
func (s *Settings) automatic(node *subject, inFull bool) *term {
	if !s.AutomaticParameters {
		return nil
	}
	short, _, _ := strings.Cut(node.name, ".")
	names := value.NewDict().With("full", value.Str(node.name))
	if inFull {
		parts := []string{node.name}
		if s.ComposeNodeName && s.nodeName(node.stem) == node.name && !strings.HasPrefix(node.stem, "_") {
			parts = strings.Split(node.stem, "/")
		}
		if s.kapitan && len(parts) > 1 {
			short = parts[len(parts)-1]
		}
		names.With("parts", value.Strings(parts)).With("path", value.Str(strings.Join(parts, "/")))
	}
	facts := value.NewDict().With("name", names.With("short", value.Str(short))).With("environment", node.environment)
	return (&compiler{settings: s}).section(value.NewDict().With(automaticKey, facts), diag.Pos{})
}

// unlisted finds path and parts, which can be referred to although the results of reclass 1.7 lack them.
func (s *Settings) unlisted(node *subject, path []string) *term {
	if node == nil || len(path) != 3 || path[0] != automaticKey || path[2] != "path" && path[2] != "parts" {
		return nil
	}
	return peek(present(s.automatic(node, true)), path)
}
