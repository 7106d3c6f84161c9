package kernelpkg_test

import (
	"regexp"
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

// kernels makes empty packages that are named after the host's kernel, which a node shares.
const kernels = `mkdir /srv/repo; cd /srv/repo
build() {
	mkdir -p $1/DEBIAN
	printf 'Package: %s\nVersion: %s\nDepends: %s\nArchitecture: all\nMaintainer: m\nDescription: d\n' \
		$1 $2 $3 >$1/DEBIAN/control
	dpkg-deb -b $1 $1_$2.deb
}
offer() { dpkg-deb -f $1; echo "Filename: ./$1"; echo "Size: $(stat -c %s $1)"; echo "SHA256: $(sha256sum <$1 | cut -c-64)"; echo; }
for release in 1.0.0-1-$flavour $(uname -r) 99.0.0-1-$flavour; do build linux-image-$release 1 dpkg; done
build linux-image-$flavour 1 linux-image-$(uname -r)
build linux-image-$flavour 2 linux-image-99.0.0-1-$flavour
for file in *.deb; do offer $file; done >Packages
echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list; rm -f /etc/apt/sources.list.d/*
dpkg -i linux-image-1.0.0-1-*.deb linux-image-$(uname -r)_1.deb linux-image-${flavour}_1.deb; apt-get update -qq`

func TestKernelsOnANode(t *testing.T) {
	node := familytest.Boot(t)
	release := regexp.MustCompile(`^[0-9][a-z0-9.+-]*?-([a-z][a-z0-9.+-]*)$`).FindStringSubmatch(node.Shell("uname -r"))
	if release == nil {
		t.Skip("no package can be named after this host's kernel")
	}
	running := release[0]
	flavour := release[1]
	node.Shell("flavour=" + flavour + "\n" + kernels)
	const call = "gosalt call --local --out=txt kernelpkg."
	const images = "dpkg-query -Wf '${Package}=${Version} ' 'linux-image-*'"

	node.Prints("apt-mark -qq hold linux-image-"+flavour+" >/dev/null; "+call+"upgrade_available", "local: False")
	node.Prints("apt-mark -qq unhold linux-image-"+flavour+" >/dev/null; "+call+"upgrade_available", "local: True")
	node.Converge("newest: kernelpkg.latest_installed")
	node.Prints(call+"needs_reboot", "local: True")
	node.Shell(call + "cleanup")
	node.Prints(images, "linux-image-"+running+"=1 linux-image-99.0.0-1-"+flavour+"=1 linux-image-"+flavour+"=2")
	node.Shell(call + "cleanup keep_latest=False")
	node.Prints(images, "linux-image-"+running+"=1")
	// Without the package that tracks the newest kernel, only the kernel is installed.
	node.Shell(call + "upgrade")
	node.Prints(images, "linux-image-"+running+"=1 linux-image-99.0.0-1-"+flavour+"=1")
}
