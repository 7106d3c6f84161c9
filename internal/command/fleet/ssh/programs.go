package ssh

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// siblingPrefix and Go's name of an architecture make the name of a gosalt for other nodes.
const siblingPrefix = "gosalt-linux-"

// program is a build of gosalt. Its file stays open, so an upgrade in mid-run does not change what is sent.
type program struct {
	arch, digest string
	file         *os.File
	size         int64
}

func (p program) content() io.Reader { return io.NewSectionReader(p.file, 0, p.size) }

// programs are the running gosalt and those beside it.
type programs struct {
	folder string
	all    []program
}

func findPrograms() (programs, error) {
	self, err := os.Executable()
	if err != nil {
		return programs{}, err
	}
	found := programs{folder: filepath.Dir(self)}
	if runtime.GOOS == "linux" {
		if err := found.add(runtime.GOARCH, self); err != nil {
			return found, err
		}
	}
	for _, arch := range []string{"amd64", "arm64", "arm", "386", "riscv64", "ppc64le", "s390x"} {
		if runtime.GOOS != "linux" || arch != runtime.GOARCH {
			if err := found.add(arch, filepath.Join(found.folder, siblingPrefix+arch)); err != nil && !os.IsNotExist(err) {
				return found, err
			}
		}
	}
	return found, nil
}

func (p *programs) add(arch, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	sum := sha256.New()
	size, err := io.Copy(sum, file)
	p.all = append(p.all, program{arch, hex.EncodeToString(sum.Sum(nil)), file, size})
	return err
}

func (p *programs) digests() string {
	digests := make([]string, len(p.all))
	for i, known := range p.all {
		digests[i] = known.digest
	}
	return strings.Join(digests, " ")
}

// suiting returns the program for a system, as `uname -sm` names it.
func (p *programs) suiting(system string) (program, error) {
	kernel, arch, _ := strings.Cut(system, " ")
	if kernel != "Linux" || !isPlain(arch, "") || len(arch) > 20 {
		return program{}, fmt.Errorf("the node runs %.40q, and gosalt needs Linux", system)
	}
	switch arch {
	case "x86_64":
		arch = "amd64"
	case "aarch64":
		arch = "arm64"
	case "armv6l", "armv7l", "armv8l":
		arch = "arm"
	case "i586", "i686":
		arch = "386"
	}
	for _, known := range p.all {
		if known.arch == arch {
			return known, nil
		}
	}
	return program{}, fmt.Errorf("the node's architecture is %s: put this version of gosalt for it at %s", arch, filepath.Join(p.folder, siblingPrefix+arch))
}
