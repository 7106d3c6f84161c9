package docker

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
)

func bound(arguments ...string) (*Options, error) {
	options := &Options{}
	return options, args.Bind(options, pyyaml.SplitArguments(append([]string{"image=app"}, arguments...)))
}

func TestBadOptionsAreRefused(t *testing.T) {
	for argument, cause := range map[string]string{
		"image=--privileged":         "no name of an image",
		"ports=70000":                "no port",
		"port_bindings=80-82:80-81":  "differ in length",
		"port_bindings=host:80:80":   "IP address",
		"binds=a:b":                  "SOURCE:/target",
		"volumes=/a:/b":              "belongs in binds",
		"environment=[s3cret]":       "KEY=value",
		"mem_limit=much":             "no size",
		"ulimits=nofile":             "no limit",
		"restart_policy=sometimes":   "unless-stopped",
		"healthcheck={intervall: 1}": "unknown key intervall",
		"networks=[a: [address: x]]": "unknown argument address",
		"networks=[a: [10.0.0.1]]":   "settings such as",
		"dns=resolver":               "no IP address",
		"mounts=[x]":                 "not supported",
	} {
		_, err := bound(argument)
		require.ErrorContains(t, err, cause, argument)
		assert.NotContains(t, err.Error(), "s3cret")
	}
}

func TestARemovedContainerCannotRestart(t *testing.T) {
	_, err := bound("auto_remove=true", "restart_policy=always")
	require.ErrorContains(t, err, "can have no restart_policy")
}

func TestValuesOfVariablesAreNoArguments(t *testing.T) {
	options, err := bound(`environment={A: s3cret, B: "s3cret\nmore"}`, "entrypoint=sh -c",
		"device_read_bps=/dev/a:1mb")
	require.NoError(t, err)
	command := options.creation("web", Image{})
	line := strings.Join(command.Argv, " ")
	assert.NotContains(t, line, "s3cret")
	assert.Contains(t, line, "--device-read-bps=/dev/a:1048576")
	assert.True(t, strings.HasSuffix(line, "--env=B --env-file=/dev/stdin --entrypoint=sh app -c"), line)
	assert.Equal(t, "A=s3cret\n", command.Stdin)
	assert.Equal(t, []string{"B=s3cret\nmore"}, command.Env)
}

// Docker's Python library lists binds among the volumes, keeps an entrypoint whole, and leaves out the label.
func TestAContainerOfSaltsIsKept(t *testing.T) {
	object, err := decode(`{"Id": "0123456789abcdef", "Status": "running",
		"Config": {"Entrypoint": ["redis-server", "--save", ""], "Volumes": {"/data": {}}, "Hostname": "redis",
			"Env": ["A=1", "PATH=/bin"], "ExposedPorts": {"6379/tcp": {}}, "User": "948",
			"Healthcheck": {"Test": ["CMD", "redis-cli", "ping"], "Interval": 30000000000}},
		"HostConfig": {"Binds": ["/srv:/data:rw"], "NetworkMode": "default", "CapAdd": ["NET_ADMIN"], "Memory": 1024,
			"Links": ["/db:/redis/mysql"], "RestartPolicy": {"Name": "", "MaximumRetryCount": 0}, "ShmSize": 67108864,
			"PortBindings": {"6379/tcp": [{"HostIp": "0.0.0.0", "HostPort": "6379"}]}},
		"Networks": {"so": {"IPAMConfig": {"IPv4Address": "10.0.0.5"}, "Aliases": ["0123456789ab", "redis"]}}}`)
	require.NoError(t, err)
	options, err := bound(`entrypoint=redis-server --save ""`, "hostname=redis", "env=A=1", "user=948",
		"binds=/srv:/data", "cap_add=NET_ADMIN", "mem_limit=1k", "links=db:mysql", "port_bindings=0.0.0.0:6379:6379",
		"healthcheck={test: [CMD, redis-cli, ping], interval: 30000000000}", "networks=[so: [ipv4_address: 10.0.0.5]]")
	require.NoError(t, err)
	wanted := options.Wanted(Image{Settings: Settings{"environment": {"PATH=/bin"}, "command": {"sh"}}})
	actual := readContainer(object)
	assert.Equal(t, "{}", value.Repr(actual.Differences(wanted)))
	assert.Empty(t, actual.Networks.Differences(wanted.Networks))
}

func TestKeys(t *testing.T) {
	for name, key := range map[Reference]string{
		"nginx": "nginx:latest", "docker.io/library/nginx:1": "nginx:1", "hub:5000/a": "hub:5000/a:latest",
		"a:1@sha256:ff": "a@sha256:ff",
	} {
		assert.Equal(t, key, name.Key())
	}
}

func FuzzOptions(f *testing.F) {
	f.Add("port_bindings", "[::1]:80-81:90-91/udp")
	f.Add("devices", "/dev/a:r")
	f.Add("ulimits", "core=0")
	f.Fuzz(func(t *testing.T, name, text string) {
		options := &Options{}
		given := value.NewDict().With("image", value.Str("app")).With(name, value.Str(text))
		if args.Bind(options, value.Args{Keywords: given}) != nil {
			return
		}
		wanted := options.Wanted(Image{})
		require.Zero(t, wanted.Differences(wanted).Len())
		require.Contains(t, options.creation("web", Image{}).Argv, "--name=web")
	})
}
