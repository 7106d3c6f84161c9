package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// mirror serves releases and their checksums as upstream lays them out, below the name of each host. Any
// version is the program in the folder bin, or in a subfolder such as 1.33, with the version appended so that two of
// them differ. Without bin, crictl is a script that prints its version. nerdctl has no image, and logs what it is told to do.
type mirror struct {
	bin   string
	files sync.Map
	// isDown makes it answer nothing.
	isDown atomic.Bool
}

// runcWithoutLimits is Debian's runc, for a node that has no cgroup controllers.
const runcWithoutLimits = `#!/bin/sh
for argument; do
	if [ "$previous" = --bundle ]; then
		jq '.linux.resources |= {devices} | del(.linux.cgroupsPath)' "$argument/config.json" >"$argument/new" && mv "$argument/new" "$argument/config.json"
	fi
	previous=$argument
done
exec /usr/sbin/runc "$@"
`

// customResource is an add-on whose object comes before its definition.
const customResource = `apiVersion: lab.example/v1
kind: Widget
metadata: {name: one, namespace: default}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.lab.example}
spec:
  group: lab.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`

func (m *mirror) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if m.isDown.Load() {
		panic(http.ErrAbortHandler)
	}
	file, listing := strings.CutSuffix(request.URL.Path, "/SHA256SUMS")
	if listing {
		archive := "/etcd-" + path.Base(file)
		if strings.Contains(file, "/nerdctl/") {
			archive = "/nerdctl-" + path.Base(file)[1:]
		}
		file += archive + "-linux-" + runtime.GOARCH + ".tar.gz"
	}
	if listed, isSum := strings.CutSuffix(file, ".sha256sum"); isSum {
		listing = true
		file = listed
		if path.Base(file) == "runc" {
			file += "." + runtime.GOARCH
		}
	}
	file, checksum := strings.CutSuffix(file, ".sha256")
	load, _ := m.files.LoadOrStore(file, sync.OnceValues(func() ([]byte, [sha256.Size]byte) {
		content := m.release(file)
		return content, sha256.Sum256(content)
	}))
	switch content, digest := load.(func() ([]byte, [sha256.Size]byte))(); {
	case content == nil:
		http.NotFound(w, request)
	case listing:
		fmt.Fprintf(w, "%x  another.zip\n%x  %s\n", sha256.Sum256(nil), digest, path.Base(file))
	case checksum:
		fmt.Fprintf(w, "%x", digest)
	default:
		_, _ = w.Write(content)
	}
}

func (m *mirror) release(file string) []byte {
	version := regexp.MustCompile(`v\d+\.\d+\.\d+`).FindString(file)
	etcd := "etcd-" + version + "-linux-" + runtime.GOARCH
	switch name := path.Base(file); file {
	case "/dl.k8s.io/release/" + version + "/bin/linux/" + runtime.GOARCH + "/" + name:
		if own := filepath.Join(version[1:strings.LastIndex(version, ".")], name); isVisible(filepath.Join(m.bin, own)) {
			name = own
		}
		return []byte(m.program(name) + version)
	case "/github.com/etcd-io/etcd/releases/download/" + version + "/" + etcd + ".tar.gz":
		return m.archive(etcd+"/", version, "etcd", "etcdctl", "etcdutl")
	case "/github.com/containerd/containerd/releases/download/" + version + "/containerd-static-" + strings.TrimPrefix(version, "v") + "-linux-" + runtime.GOARCH + ".tar.gz":
		return m.archive("bin/", version, "containerd", "containerd-shim-runc-v2", "ctr")
	case "/github.com/opencontainers/runc/releases/download/" + version + "/runc." + runtime.GOARCH:
		return []byte(runcWithoutLimits)
	case "/github.com/kubernetes-sigs/cri-tools/releases/download/" + version + "/crictl-" + version + "-linux-" + runtime.GOARCH + ".tar.gz":
		if m.bin != "" {
			return m.archive("", version, "crictl")
		}
		return gzipped(tarOf(map[string]string{"crictl": "#!/bin/sh\necho " + version + "\n"}))
	case "/github.com/containerd/nerdctl/releases/download/" + version + "/nerdctl-" + strings.TrimPrefix(version, "v") + "-linux-" + runtime.GOARCH + ".tar.gz":
		return gzipped(tarOf(map[string]string{"nerdctl": "#!/bin/sh\ncase $5 in image) exit 1;; esac; echo \"$*\" >>/run/nerdctl.log\n"}))
	case "/addon.yaml":
		return []byte(customResource)
	}
	return nil
}

func (m *mirror) archive(folder, version string, names ...string) []byte {
	members := map[string]string{}
	for _, name := range names {
		members[folder+name] = m.program(name) + version
	}
	return gzipped(tarOf(members))
}

func (m *mirror) program(name string) string {
	content, err := os.ReadFile(filepath.Join(m.bin, name))
	if err != nil {
		panic(err) // the server logs it, and the download fails
	}
	return string(content)
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = zipper.Write(data)
	_ = zipper.Close()
	return packed.Bytes()
}
