package gem

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/value"
)

func TestRequirements(t *testing.T) {
	for requirement, versions := range map[Requirement][2]string{
		"1.2":       {"1.2 1.2.0", "1.2.1 1.2.rc1"},
		"~> 1.2":    {"1.2 1.10", "2.0 1.1"},
		"~> 1.2.3":  {"1.2.9", "1.3"},
		"~> 2":      {"2.9", "3"},
		">= 1, < 3": {"1.0 2.99", "3.0 1.0.beta"},
		"!= 2":      {"2.1", "2.0"},
		"> 1.0.a":   {"1.b 1.0", "1.a"},
	} {
		for i, list := range versions {
			for version := range strings.FieldsSeq(list) {
				assert.Equal(t, i == 0, requirement.Allows(version), "%s for %s", version, requirement)
			}
		}
	}
}

func machineWith(t *testing.T, path host.Path, data []byte) host.Host {
	system, err := image.Builtin("debian")
	require.NoError(t, err)
	h := overlay.New(image.New(system), overlay.Options{})
	require.NoError(t, host.MakeDirs(h, path.Dir(), host.Attrs{}))
	require.NoError(t, h.PutFile(path, host.Bytes(data), host.Attrs{Mode: new(host.Mode(0o755))}))
	return h
}

func TestAFileTellsItsNameAndVersion(t *testing.T) {
	var packed, archive bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte("--- !ruby/object:Gem::Specification\nname: demo\n" +
		"version: !ruby/object:Gem::Version\n  version: '1.0'\n"))
	require.NoError(t, errors.Join(err, packer.Close()))
	members := tar.NewWriter(&archive)
	require.NoError(t, members.WriteHeader(&tar.Header{Name: "metadata.gz", Size: int64(packed.Len())}))
	_, err = members.Write(packed.Bytes())
	require.NoError(t, errors.Join(err, members.Close()))

	name, version, err := Name("/srv/a.gem").Identify(machineWith(t, "/srv/a.gem", archive.Bytes()))
	require.NoError(t, err)
	assert.Equal(t, "demo 1.0", name+" "+version)
	_, _, err = Name("/srv/a.gem").Identify(machineWith(t, "/srv/a.gem", []byte("text")))
	assert.ErrorContains(t, err, "is no gem")
}

func TestVersionManagers(t *testing.T) {
	ruby := Ruby{Version: "3.3.0"}
	rvm := ruby.command(machineWith(t, "/usr/local/rvm/bin/rvm", nil), "list")
	assert.Equal(t, []string{"/usr/local/rvm/bin/rvm", "3.3.0", "do", "gem", "list"}, rvm.Argv)
	rbenv := ruby.command(machineWith(t, "/usr/local/rbenv/bin/rbenv", nil), "install", "--source=https://a:b@c")
	assert.Equal(t, []string{"/usr/local/rbenv/bin/rbenv", "exec", "gem", "install", "--config-file=/root/.gemrc"}, rbenv.Argv)
	assert.Contains(t, rbenv.Env, "RBENV_VERSION=3.3.0")
	assert.Equal(t, ruby, RubyAt(ruby.place()))
}

func FuzzListingAndRequirement(f *testing.F) {
	f.Add("json (2.7.1 x86_64-linux, default: 2.6.1)\n", "~> 2.6.a, != 3")
	f.Fuzz(func(t *testing.T, listing, written string) {
		var requirement Requirement
		if requirement.DecodeArg(value.Str(written)) != nil {
			return
		}
		for _, gem := range parseListing(listing) {
			require.NotEmpty(t, gem.Versions)
			requirement.Allows(gem.Versions[0])
		}
	})
}
