package system

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
)

func TestFlavour(t *testing.T) {
	for release, wanted := range map[string]string{
		"6.1.0-9-amd64": "amd64", "6.1.0-0.deb11.13-amd64": "amd64", "6.12.43+deb13-cloud-amd64": "cloud-amd64",
		"5.15.0-25-generic": "generic", "6.6.31+rpt-rpi-v8": "rpi-v8", "6.9.0": "", "": "",
	} {
		assert.Equal(t, wanted, flavour(release), release)
	}
}

func TestUbuntuTrackers(t *testing.T) {
	k := Kernels{Active: "6.5.0-1-generic", db: host.NewPackageDB(host.Apt, "amd64")}
	for _, name := range []string{"generic-hwe-22.04", "virtual", "lowlatency", "6.5.0-1-generic"} {
		k.db.Put(imagePrefix+name, host.Package{Versions: []string{"1"}})
	}
	assert.Equal(t, []string{"linux-image-generic-hwe-22.04", "linux-image-virtual"}, k.trackers())
}

func TestRPMKernels(t *testing.T) {
	const old, next = "5.14.0-70.el9_0", "5.14.0-362.8.1.el9_3"
	k := Kernels{Active: old, db: host.NewPackageDB(host.DNF, "x86_64")}
	for _, name := range []string{"kernel-core", "kernel-modules-core", "kernel-tools"} {
		k.db.Put(name, host.Package{Versions: []string{old, next}})
	}
	k.Installed = k.releasesIn(k.db)
	assert.Equal(t, next, k.Latest())
	assert.True(t, k.NeedsReboot())
	assert.Equal(t, []string{"kernel-core"}, k.trackers())
	parts := []host.PackageTarget{{Name: "kernel-core", Version: next}, {Name: "kernel-modules-core", Version: next}}
	assert.Equal(t, parts, k.partsOf(next))
}
