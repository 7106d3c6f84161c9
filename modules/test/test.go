// Package test holds the functions that try out a node and the way arguments reach it.
package test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[yes]("test.ping", "Returns True."),
		modules.Define[yes]("test.true", "Returns True."),
		modules.Define[no]("test.false", "Returns False."),
		modules.Define[echo]("test.echo", "Returns its argument."),
		modules.Define[echo]("test.outputter", "Returns its argument, to try an outputter on."),
		modules.Define[arg]("test.arg", "Returns its arguments as args and kwargs."),
		modules.Define[arg]("test.arg_clean", "Another name for test.arg."),
		modules.Define[argRepr]("test.arg_repr", "Returns its arguments as Python would print them."),
		modules.Define[argType]("test.arg_type", "Returns the Python type of each argument."),
		modules.Define[kwarg]("test.kwarg", "Returns its keyword arguments."),
		modules.Define[exception]("test.exception", "Fails with a message, which lets a template stop a run."),
		modules.Define[raiseException]("test.raise_exception", "Fails with an exception's name and arguments."),
		modules.Define[assertion]("test.assertion", "Fails unless its argument is true."),
		modules.Define[retcode]("test.retcode", "Sets the exit status of gosalt call."),
		modules.Define[crossTest]("test.cross_test", "Calls another function."),
		modules.Define[provider]("test.provider", "Names the module of Salt's that would serve a family of functions here."),
		modules.Define[version]("test.version", "Returns the release of Salt whose behaviour gosalt follows."),
		modules.Define[getOpts]("test.get_opts", "Returns the settings."),
		modules.Define[randomHash]("test.random_hash", "Returns the digest of a random number."),
		modules.Define[sleep]("test.sleep", "Waits, then returns True."),
	}
}

type yes struct{}

func (yes) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Bool(true), nil
}

type no struct{}

func (no) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return value.Bool(false), nil
}

type exception struct {
	Message string `salt:"message" default:"Test Exception" doc:"What to fail with."`
}

func (e exception) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return nil, errors.New(e.Message)
}

type raiseException struct {
	Name string        `salt:"name,required" doc:"The exception, such as ValueError."`
	Args []value.Value `salt:"args,rest" doc:"Its message."`
}

func (r raiseException) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	return nil, errors.New(strings.Join(append([]string{r.Name}, value.Texts(r.Args)...), ": "))
}

type assertion struct {
	Assertion value.Value `salt:"assertion,required" doc:"What must be true."`
}

func (a assertion) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if !value.Truth(a.Assertion) {
		return nil, errors.New("the assertion is false")
	}
	return value.None, nil
}

type retcode struct {
	Code int `salt:"code" default:"42" doc:"The status."`
}

func (r retcode) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	*minion.Remember[minion.Retcode](env) = minion.Retcode(r.Code)
	return value.Bool(true), nil
}

type crossTest struct {
	Func string        `salt:"func,required" doc:"The function's name."`
	Args []value.Value `salt:"args" doc:"Its positional arguments."`
}

func (c crossTest) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	return env.Functions.Call(ctx, env, h, c.Func, value.Positional(c.Args...))
}

type provider struct {
	Module string `salt:"module,required" doc:"The family, such as pkg."`
}

func (p provider) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	for name := range env.Functions.Names() {
		if strings.HasPrefix(name, p.Module+".") {
			return value.Str(p.saltModule(env.Grains)), nil
		}
	}
	return value.Str(""), nil
}

func (p provider) saltModule(grains *value.Dict) string {
	switch p.Module {
	case "pkg":
		switch value.Text(grains.Field("os_family")) {
		case "RedHat":
			return "yumpkg"
		case "Suse":
			return "zypperpkg"
		}
		return "aptpkg"
	case "service":
		return "systemd_service"
	case "user", "group":
		return p.Module + "add"
	case "cmd", "locale":
		return p.Module + "mod"
	case "shadow", "sysctl", "acl", "lvm":
		return "linux_" + p.Module
	case "partition":
		return "parted_partition"
	}
	return p.Module
}

type version struct{}

func (version) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return env.Grains.Field("saltversion"), nil
}

type getOpts struct{}

func (getOpts) Call(_ context.Context, env *minion.Env, _ host.Host) (value.Value, error) {
	return env.Config.Opts, nil
}

type sleep struct {
	Length time.Duration `salt:"length,required" doc:"The seconds to wait."`
}

func (s sleep) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), h.Wait(ctx, s.Length)
}

type randomHash struct {
	Size      int64  `salt:"size" default:"9999999999" doc:"The highest that the number may be."`
	Algorithm string `salt:"hash_type" default:"sha256" doc:"The kind of digest."`
}

func (r randomHash) Call(context.Context, *minion.Env, host.Host) (value.Value, error) {
	if r.Size < 0 {
		return nil, errors.New("size must not be negative")
	}
	number := strconv.FormatUint(rand.Uint64N(uint64(r.Size)+1), 10)
	digest, err := host.DigestOf(host.Bytes(number), r.Algorithm)
	if err != nil {
		return nil, err
	}
	return value.Str(digest.Hex), nil
}
