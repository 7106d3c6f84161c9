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
func (n *Node) Call(ctx context.Context, function string, arguments value.Args) (value.Value, int, error) {
	record := n.attribution()
	record.command = function
	answer, retcode, err := n.call(ctx, function, arguments)
	if err != nil && record.stamp != nil && !n.Env.Functions.Has(function) {
		record.command = "unknown" // it may be an argument in the wrong place
	}
	wasPreview := n.AsksPreview(function, arguments) || record.previewed && strings.HasPrefix(function, "state.")
	if record.last != nil || !wasPreview {
		n.Conclude(err != nil || retcode != 0)
	}
	return answer, retcode, err
}

// AsksPreview reports whether a call is a preview by its arguments or the settings. The pillar can make it one too.
func (n *Node) AsksPreview(function string, arguments value.Args) bool {
	return IsPreviewCall(function, arguments, n.Env.Config.Test)
}

// IsPreviewCall is AsksPreview with the setting test given.
func IsPreviewCall(function string, arguments value.Args, setting bool) bool {
	test := arguments.Keywords.Field("test")
	if value.IsNone(test) {
		test = value.Bool(setting)
	}
	asked := value.Truth(test) || value.Truth(arguments.Keywords.Field("mock"))
	return function == "state.test" || asked && strings.HasPrefix(function, "state.")
}

// NeedsPillar reports whether a function is of no use with a pillar that has faults.
func NeedsPillar(function string) bool {
	module, _, _ := strings.Cut(function, ".")
	return module == "state" || module == "pillar" || module == "config"
}

func (n *Node) call(ctx context.Context, function string, arguments value.Args) (answer value.Value, retcode int, err error) {
	if function == "pillar.items" || function == "pillar.get" {
		arguments.Keywords = n.takePillarenv(arguments.Keywords)
	}
	// The state functions load the pillar themselves, once they know whether this is a preview.
	if !strings.HasPrefix(function, "state.") {
		err := n.Secrets().Error(n.LoadPillar(ctx, nil))
		if err != nil && NeedsPillar(function) {
			return nil, 0, err
		}
		if err != nil {
			n.Site.Log.Warn("the pillar is incomplete: " + err.Error())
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

// takePillarenv lets a command line choose the pillar, which is not yet loaded. It returns the other arguments.
func (n *Node) takePillarenv(keywords *value.Dict) *value.Dict {
	others := keywords.Copy()
	if name := others.Delete(value.Str("pillarenv")); !value.IsNone(name) {
		n.Env.Config.Pillarenv = value.Text(name)
		n.Env.Config.Opts.With("pillarenv", value.Str(value.Text(name)))
	}
	return others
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
