package statefn

import (
	"context"
	"fmt"
	"strings"

	"gosalt/internal/value"
)

type showGraph struct{ showing }

func (f *showGraph) run(ctx context.Context, n *call) (value.Value, error) {
	program, err := f.compile(ctx, n)
	if err != nil {
		return nil, err
	}
	n.LearnLabels(program.Chunks)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var dot strings.Builder
	dot.WriteString("digraph states {\n")
	for _, chunk := range program.Chunks {
		label := chunk.FullFunction() + "\n" + n.Env.Keyring.Secrets.Label(chunk.ID)
		fmt.Fprintf(&dot, "  s%d [label=\"%s\"];\n", chunk.Index, escape.Replace(label))
		for _, requisite := range chunk.Requisites {
			for _, target := range requisite.Targets {
				fmt.Fprintf(&dot, "  s%d -> s%d [label=%s];\n", target.Index, chunk.Index, requisite.Kind)
			}
		}
	}
	return value.Str(dot.String() + "}\n"), nil
}
