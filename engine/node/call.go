package node

import (
	"cmp"
	"context"
	"strings"

	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cmd"
)

// Call runs a function as salt-call does, and returns its answer and its own exit status.
func (n *Node) Call(ctx context.Context, function string, arguments value.Args) (answer value.Value, retcode int, err error) {
	// The state functions load the pillar themselves, once they know whether this is a preview.
	if !strings.HasPrefix(function, "state.") {
		if err := n.Secrets().Error(n.LoadPillar(ctx, nil)); err != nil && (strings.HasPrefix(function, "pillar.") || strings.HasPrefix(function, "config.")) {
			return nil, 0, err
		} else if err != nil {
			n.Site.Log.Error("the pillar is incomplete: " + err.Error())
		}
	}
	arguments.Keywords = withoutJobData(arguments.Keywords)
	status := minion.Remember[minion.Retcode](n.Env)
	*status = 0
	arguments = cmd.DefaultToShell(function, arguments)
	if n.Host().RunMode().IsPreview() && !strings.HasPrefix(function, "state.") {
		// Only the template of an orchestration calls a function in a preview.
		answer, err = n.Env.Query(ctx, function, arguments)
	} else {
		answer, err = n.Env.Call(ctx, n.Host(), function, arguments)
	}
	return answer, int(*status), n.Secrets().Error(cmp.Or(err, n.recordEvents(), n.Host().Flush()))
}

// withoutJobData drops the __pub_ arguments, which describe a master's job.
func withoutJobData(keywords *value.Dict) *value.Dict {
	own := keywords.Copy()
	for name := range keywords.Names() {
		if strings.HasPrefix(name, "__pub_") {
			own.Delete(value.Str(name))
		}
	}
	return own
}
